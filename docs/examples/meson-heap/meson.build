project('server', 'c')

options = 'file,heap'
hugealign = dependency('hugealign', fallback: 'hugealign', required: false)
exe = executable('server', 'server.c', dependencies: hugealign, install: true,
                 link_args: hugealign.found() ? '-DHUGEALIGN_OPTIONS=' + options : [])
check = find_program('hugealign-check', required: host_machine.system() == 'linux')
if check.found()
  test('layout', check, args: ['--form=stub', '--options=' + options, exe.full_path()], depends: exe)
endif
