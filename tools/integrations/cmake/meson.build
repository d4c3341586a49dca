cmake_cases = []
foreach linker, banner : linker_banners
  words = layout_flags[linker] + (recipes[linker]['script'] ? '"-Wl,-T,${script}"' : [])
  cmake_cases += [
    '  @0@(linker STREQUAL "@1@" OR "${version}" MATCHES "@2@")'.format(
      cmake_cases.length() == 0 ? 'if' : 'elseif', linker, banner),
    '    set(flags @0@)'.format(' '.join(words)),
  ]
endforeach
foreach name : ['HugealignConfig.cmake', 'HugealignConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: install_facts + {'CMAKE_CASES': '\n'.join(cmake_cases)},
    install_dir: get_option('libdir') / 'cmake' / 'Hugealign',
  )
endforeach
