m4_cases = []
foreach linker, banner : linker_banners
  words = [linker] + layout_flags[linker] + (recipes[linker]['script'] ? '$ax_hugealign_script' : [])
  m4_cases += '    [*"@0@"*], [ax_hugealign_flags="@1@"],'.format(banner, ' '.join(words))
endforeach
m4_macro = configure_file(
  input: 'ax_hugealign.m4.in',
  output: 'ax_hugealign.m4',
  configuration: {'M4_CASES': '\n'.join(m4_cases)},
  install_dir: get_option('datadir') / 'aclocal',
)
