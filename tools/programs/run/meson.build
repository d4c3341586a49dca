# SPDX-License-Identifier: MIT

program_sources += {'hugealign-run': files('environment.c', 'main.c', 'report.c', 'watch.c')}
program_libraries += {'hugealign-run': launcher}
