# Without libc, so that the loader need not map a second copy of it into the audit namespace.
run_library = shared_module(
  'hugealign-run',
  'audit.c',
  c_args: native_stub_args,
  link_args: ['-nostdlib', '-Wl,--no-undefined'],
  install: true,
  install_dir: private_libdir,
  kwargs: stub_settings,
)
program_sources += {'hugealign-run': files('advice.c', 'main.c')}
