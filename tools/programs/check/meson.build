check_sources = files('fixes.c', 'map.c', 'report_ci.c', 'report_json.c', 'report_text.c', 'rules.c')
program_sources += {'hugealign-check': check_sources + files('main.c', 'progress.c', 'walk.c')}
