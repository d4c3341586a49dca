program_sources += {'hugealign-status': files('main.c', 'measure.c', 'objects.c', 'reasons.c', 'report.c')}
