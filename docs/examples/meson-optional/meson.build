project('server', 'c')

hugealign = dependency('hugealign', required: get_option('hugealign'), fallback: 'hugealign',
                       default_options: ['options=file'])
exe = executable('server', 'server.c', dependencies: hugealign)
if hugealign.found()
  check = find_program('hugealign-check')
  test('layout', check, args: ['--form=stub', exe.full_path()], depends: [exe, check])
endif
