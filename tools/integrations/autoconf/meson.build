m4_macro = configure_file(
  input: 'ax_hugealign.m4.in',
  output: 'ax_hugealign.m4',
  configuration: install_facts + {'SHELL_RECIPE': shell_recipe},
  install_dir: get_option('datadir') / 'aclocal',
)
