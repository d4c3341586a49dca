fuzzers = {
  'options': [],
  'patcher': [rewrite_sources, files('../../tools/programs/patch/report.c')],
  'proc': [],
  'reader': check_sources,
}
foreach name, sources : fuzzers
  executable(
    'fuzz-' + name,
    name + '.c',
    sources,
    link_with: common,
    link_args: '-fsanitize=fuzzer',
    kwargs: tool_settings + {'dependencies': [libelf, jansson]},
  )
endforeach
