project('server', 'c')

hugealign = dependency('hugealign', fallback: 'hugealign', default_options: ['options=file,heap'])
exe = executable('server', 'server.c', dependencies: hugealign, install: true)
check = find_program('hugealign-check')
test('layout', check, args: ['--form=stub', exe.full_path()], depends: [exe, check])
