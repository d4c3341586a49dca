# SPDX-License-Identifier: MIT

program_sources += {
  'hugealign-bench': files(
    'arms.c', 'command_line.c', 'conclusion.c', 'contest.c', 'doubts.c', 'estimate.c',
    'keeper.c', 'kept.c', 'main.c', 'metric.c', 'observe.c', 'output.c', 'report.c',
    'request.c', 'rounds.c', 'runs.c', 'staging.c', 'verdict.c', 'warming.c',
  ),
}
program_libraries += {'hugealign-bench': launcher}
