# There is no hugealign.pc: no one set of flags suits all linkers, and it would shadow the wrap.
foreach linker, recipe : hugealign_recipes
  configure_file(
    input: 'hugealign.pc.in',
    output: 'hugealign-@0@.pc'.format(linker),
    configuration: install_facts + {
      'LINKER': linker,
      'FLAGS': ' '.join(recipe['flags'] + install_facts['PULL_STUB']).replace('{directory}', '${libdir}/hugealign'),
      'INCLUDEDIR': '${libdir}' / install_facts['INCLUDEDIR_FROM_LIBDIR'],
      'BINDIR': '${libdir}' / install_facts['BINDIR_FROM_LIBDIR'],
    },
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach
