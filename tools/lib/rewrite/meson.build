# A stub for each architecture that there is a compiler for.
stub_rows = []
embedded_stubs = []
foreach arch, facts : stub_architectures
  compiler = []
  if arch == stub_arch
    compiler = cc.cmd_array() + native_stub_args
    foreach arg : get_option('c_args')
      compiler += arg.startswith('--target=') or arg.startswith('--sysroot=') ? arg : []
    endforeach
  elif standalone
    cross_gcc = find_program(arch + '-linux-gnu-gcc', native: true, required: false)
    if cross_gcc.found() and run_command(cross_gcc, '-E', '-include', 'link.h', '-xc', '/dev/null', check: false).returncode() == 0
      compiler = [cross_gcc, stub_args, facts['gcc_args'], '-I' + runtime_dir / 'arch' / arch]
    endif
  endif

  contents = ''
  if compiler.length() > 0
    stub = custom_target(
      input: [runtime_dir / 'arch' / arch / 'entry.S', runtime_dir / 'entries/embedded.c'],
      output: 'stub-@0@.elf'.format(arch),
      depfile: 'stub-@0@.d'.format(arch),
      depend_files: runtime_dir / 'entries/embedded.ld',
      command: [compiler, '-std=c11', '-fPIC', '-MD', '-MF', '@DEPFILE@', '-nostdlib', '-shared',
                '-Wl,--gc-sections,--no-undefined,--build-id=none,-T', '-Xlinker', runtime_dir / 'entries/embedded.ld',
                '@INPUT@', '-o', '@OUTPUT@'],
    )
    embedded_stubs += stub
    contents = '.incbin \\"@0@\\"'.format(stub.full_path())
  endif
  stub_rows += 'STUB(@0@, @1@, @2@, "@3@")'.format(arch, facts['machine'], facts['max_base_page'], contents)
endforeach

# Made after the stubs, so that what includes it is compiled again when they change.
stub_list = custom_target(
  output: 'stub_list.h',
  input: configure_file(output: 'stub_list.txt', input: 'stub_list.h.in', configuration: {'ROWS': ' '.join(stub_rows)}),
  command: ['cp', '@INPUT@', '@OUTPUT@'],
  depends: embedded_stubs,
)

rewrite_sources = [stub_list] + files(
  'accept.c', 'attributes.c', 'build_id.c', 'draft.c', 'embed.c', 'layout.c', 'move.c', 'pad.c', 'patch.c',
  'replace.c', 'room.c', 'stubs.c', 'verify.c', 'write.c',
)
rewriter = static_library('rewrite', rewrite_sources, kwargs: tool_settings)
