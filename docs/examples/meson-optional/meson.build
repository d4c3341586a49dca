project('server', 'c')

hugealign = dependency('hugealign', required: get_option('hugealign'), allow_fallback: true)
exe = executable('server', 'server.c', dependencies: hugealign)
if hugealign.found()
  check = find_program('hugealign-check')
  test('layout', check, args: exe.full_path(), depends: [exe, check])
endif
