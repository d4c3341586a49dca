# SPDX-License-Identifier: 0BSD
project('server', 'c')

subproject('hugealign', default_options: ['options=file,hot', 'order=hot.txt'])
hugealign = dependency('hugealign')
exe = executable('server', 'server.c', dependencies: hugealign)
check = find_program('hugealign-check')
test('layout', check, args: ['--form=stub', '--options=file,hot', '--order', files('hot.txt'), exe.full_path()],
     depends: exe)
