program_sources += {'hugealign-patch': files('main.c', 'report.c')}
program_libraries += {'hugealign-patch': stager}
