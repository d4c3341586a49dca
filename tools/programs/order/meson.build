# SPDX-License-Identifier: MIT

program_sources += {'hugealign-order': files('main.c', 'recording.c')}
program_libraries += {'hugealign-order': rewriter}
