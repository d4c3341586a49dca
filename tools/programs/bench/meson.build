# SPDX-License-Identifier: MIT

program_sources += {
  'hugealign-bench': files('arms.c', 'command_line.c', 'family.c', 'keeper.c', 'main.c', 'observe.c',
                           'report.c', 'rounds.c', 'runs.c', 'verdict.c'),
}
program_libraries += {'hugealign-bench': stager}
