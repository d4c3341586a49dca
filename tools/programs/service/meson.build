# SPDX-License-Identifier: MIT

program_sources += {
  'hugealign-service': inspect_sources + files(
    'check.c', 'companion.c', 'disable.c', 'enable.c', 'files.c', 'findings.c', 'hazards.c', 'main.c',
    'prepare.c', 'service.c', 'systemd.c', 'trust.c', 'unit_files.c', 'write.c',
  ),
}
program_libraries += {'hugealign-service': launcher}
