program_sources += {
  'hugealign-check': files('fixes.c', 'main.c', 'map.c', 'report_ci.c', 'report_json.c', 'report_text.c', 'rules.c', 'walk.c'),
}
