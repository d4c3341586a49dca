m4_macro = configure_file(
  input: 'ax_hugealign.m4.in',
  output: 'ax_hugealign.m4',
  configuration: install_facts + link_rules + {
    'SHELL_RECIPE': shell_recipe,
    'ARCHITECTURE_CONDITION': 'defined __@0@__'.format('__ || defined __'.join(stub_architectures.keys())),
    'HEAP_CODE_PATTERN': '*,@0@,*'.format(',* | *,'.join(link_rules['HEAP_CODE_WORDS'].split())),
  },
  install_dir: get_option('datadir') / 'aclocal',
)
