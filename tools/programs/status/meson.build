program_sources += {'hugealign-status': files('main.c', 'measure.c', 'metrics.c', 'objects.c', 'pids.c',
                                             'reasons.c', 'report.c')}
