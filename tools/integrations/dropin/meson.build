# SPDX-License-Identifier: 0BSD

rule_settings = []
foreach name, value : link_rules
  rule_settings += name + '=' + value
endforeach

dropin_dir = get_option('datadir') / 'hugealign' / 'dropin'
foreach name : ['hugealign.c', 'hugealign-padding.c', 'hugealign-gate.c', 'hugealign.cmake',
                'hugealign-flags.sh', 'hugealign.mk', 'meson.build']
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
      'ARCHITECTURE_PATTERN=' + '|'.join(stub_architectures.keys()),
      'RECIPES=@0@'.format(hugealign_recipes).replace('}, ', '},\n  '),
      'RECIPE_ROWS=' + ';'.join(recipe_rows),
      'SHELL_RECIPE=' + shell_recipe,
      'CMAKE_RULES=' + cmake_rules,
      rule_settings,
    ],
    install: true,
    install_dir: dropin_dir,
  )
endforeach
install_data(m4_macro, padding_script, '../../runtime/include/hugealign.h', 'hugealign.am', install_dir: dropin_dir)
