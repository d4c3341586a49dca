# hugealign-flags looks for it in the build tree too.
fs.copyfile('hugealign.h', install: true, install_dir: get_option('includedir'))
