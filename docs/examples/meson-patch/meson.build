# For a target whose link line you cannot change, such as one that a custom_target builds.
project('server', 'c')

subproject('hugealign')
linked = executable('server-linked', 'server.c')

server = custom_target(
  output: 'server',
  input: linked,
  command: [find_program('hugealign-patch'), '--options=file,widen', '@INPUT@', '-o', '@OUTPUT@'],
  install: true,
  install_dir: get_option('bindir'),
)
check = find_program('hugealign-check')
test('layout', check, args: ['--options=file,widen', '--min-coverage=70', server.full_path()], depends: [server, check])
