project('server', 'c')

hugealign = dependency('hugealign', required: get_option('hugealign'), allow_fallback: true)
exe = executable('server', 'server.c', dependencies: hugealign)
check = find_program('hugealign-check', required: get_option('hugealign'))
if hugealign.found() and check.found()
  test('layout', check, args: exe.full_path(), depends: [exe, check])
endif
