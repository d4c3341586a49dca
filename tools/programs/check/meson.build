check_sources = files('fixes.c', 'order.c', 'report_github.c', 'report_json.c', 'report_junit.c',
                      'report_text.c', 'rules.c')
program_sources += {'hugealign-check': check_sources + files('main.c', 'progress.c', 'walk.c')}
