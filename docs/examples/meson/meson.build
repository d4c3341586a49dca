project('server', 'c')

hugealign = dependency('hugealign')
exe = executable('server', 'server.c', dependencies: hugealign, install: true)
check = find_program('hugealign-check')
test('layout', check, args: exe.full_path(), depends: [exe, check])
