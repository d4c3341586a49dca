program_sources += {'hugealign-run': files('advice.c', 'main.c')}
