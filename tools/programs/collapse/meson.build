# SPDX-License-Identifier: MIT

program_sources += {'hugealign-collapse': files('main.c', 'pace.c', 'pass.c', 'report.c')}
