recipe_lines = []
foreach linker, flags : layout_flags
  script = recipes[linker]['script'] ? ', \'-Wl,-T,\' + meson.current_source_dir() / \'hugealign-lld.ld\'' : ''
  recipe_lines += '  \'@0@\': [\'@1@\'@2@],'.format(linker, '\', \''.join(flags), script)
endforeach

dropin_dir = get_option('datadir') / 'hugealign' / 'dropin'
foreach name : ['hugealign.c', 'hugealign-padding.c', 'meson.build']
  custom_target(
    input: name + '.in',
    output: name,
    depfile: name + '.d',
    command: [
      find_program('amalgamate.py'), '@INPUT@', '@OUTPUT@', '@DEPFILE@',
      'VERSION=' + meson.project_version(),
      'PAGE_SIZE=' + page_size,
      'PULL_STUB=' + pull_stub,
      'PULL_MANUAL_STUB=' + pull_manual_stub,
      'ARCHITECTURES=@0@'.format(stub_architectures.keys()),
      'RECIPES=' + '\n'.join(recipe_lines),
    ],
    install: true,
    install_dir: dropin_dir,
  )
endforeach
install_data(m4_macro, padding_script, '../../runtime/include/hugealign.h', install_dir: dropin_dir)
