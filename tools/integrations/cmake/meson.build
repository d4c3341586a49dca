# SPDX-License-Identifier: 0BSD

cmake_dir = get_option('libdir') / 'cmake' / 'Hugealign'
foreach name : ['HugealignConfig.cmake', 'HugealignConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: install_facts + {'RECIPE_ROWS': ';'.join(recipe_rows), 'PAGE_SIZE': page_size,
                                    'CMAKE_RULES': cmake_rules},
    install_dir: cmake_dir,
  )
endforeach
install_data('HugealignTarget.cmake', install_dir: cmake_dir)
