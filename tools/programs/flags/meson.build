program_sources += {'hugealign-flags': files('main.c', 'order.c', 'toolchain.c')}
