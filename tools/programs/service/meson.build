# SPDX-License-Identifier: MIT

program_sources += {
  'hugealign-service': files('check.c', 'enable.c', 'files.c', 'findings.c', 'main.c', 'prepare.c', 'record.c',
                             'trust.c', 'unit.c', 'unit_files.c', 'watch.c', 'write.c',
                             '../../lib/proc/data_account.c'),
}
program_libraries += {'hugealign-service': launcher}
