project('database', 'c')

llvm_config = find_program('llvm-config-14', 'llvm-config')
llvm = declare_dependency(
  compile_args: '-isystem' + run_command(llvm_config, '--includedir', check: true).stdout().strip(),
  link_args: run_command(llvm_config, '--link-static', '--libfiles', 'native', check: true).stdout().split()
             + ['-lstdc++', '-lm', '-lz', '-ltinfo'],
)

hugealign = dependency('', required: false)
if get_option('hugealign').allowed()
  hugealign_options = 'file,copy'
  subdir('hugealign')
  hugealign = hugealign_manual_dep
  assert(hugealign.found() or get_option('hugealign').auto(), 'hugealign does not work here')
endif

common = static_library('common', 'src/settings.c')
backend = static_library('backend', 'src/jit.c', dependencies: llvm)
server = executable(
  'server',
  'src/server.c',
  c_args: hugealign.found() ? '-DHAVE_HUGEALIGN' : [],
  link_with: [backend, common],
  dependencies: hugealign,
)
executable('client', 'src/client.c', link_with: common)
shared_module('plugin', 'src/plugin.c', name_prefix: '')

if hugealign.found()
  test('layout', hugealign_gate, args: ['--form=manual', server.full_path()], depends: server)
endif
