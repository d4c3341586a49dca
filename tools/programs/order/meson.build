# SPDX-License-Identifier: MIT

program_sources += {'hugealign-order': files('choose.c', 'main.c', 'recording.c')}
program_libraries += {'hugealign-order': rewriter}
