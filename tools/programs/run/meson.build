# SPDX-License-Identifier: MIT

program_sources += {'hugealign-run': files('advice.c', 'data.c', 'environment.c', 'main.c', 'tmpfs.c')}
program_libraries += {'hugealign-run': stager}
