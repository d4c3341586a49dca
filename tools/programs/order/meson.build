# SPDX-License-Identifier: MIT

program_sources += {
  'hugealign-order': files('compare.c', 'list.c', 'main.c', 'perf_data.c', 'producers.c', 'recorded_build.c',
                           'recording.c', 'report.c'),
}
program_libraries += {'hugealign-order': rewriter}
