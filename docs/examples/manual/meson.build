# SPDX-License-Identifier: 0BSD
project('server', 'c')

hugealign = dependency('hugealign-manual', fallback: 'hugealign', required: false)
exe = executable('server', 'server.c', dependencies: hugealign,
                 c_args: hugealign.found() ? '-DHAVE_HUGEALIGN' : [],
                 link_args: hugealign.found() ? '-DHUGEALIGN_OPTIONS=file,shared' : [])
check = find_program('hugealign-check', required: host_machine.system() == 'linux')
if check.found()
  test('layout', check, args: ['--form=manual', '--options=file,shared', exe.full_path()], depends: exe)
endif
