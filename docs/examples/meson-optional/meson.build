project('server', 'c')

hugealign = dependency('hugealign', required: get_option('hugealign'), fallback: 'hugealign')
exe = executable('server', 'server.c', dependencies: hugealign,
                 link_args: hugealign.found() ? '-DHUGEALIGN_OPTIONS=file' : [])
if hugealign.found()
  check = find_program('hugealign-check')
  test('layout', check, args: ['--form=stub', '--options=file', exe.full_path()], depends: exe)
endif
