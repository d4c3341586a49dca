program_sources += {'hugealign-flags': files('main.c', 'toolchain.c')}
