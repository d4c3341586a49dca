# bfd's arguments also suit lld and mold, once common-page-size is left out. gold rejects them.
common_flags = []
foreach flag : hugealign_recipes['bfd']['flags']
  common_flags += flag.contains('common-page-size') ? [] : flag
endforeach

# With settings.S, a link chooses its options by -DHUGEALIGN_OPTIONS.
settings = stub_arch != '' ? ['${settings}', '-DHUGEALIGN_PC'] : []
packages = {
  'hugealign': ['bfd, lld or mold', common_flags + install_facts['PULL_STUB'] + settings],
  'hugealign-layout': ['bfd, lld or mold', common_flags],
}
if stub_arch != ''
  packages += {'hugealign-manual': ['bfd, lld or mold', common_flags + pull_manual_stub + settings]}
endif
foreach linker, recipe : hugealign_recipes
  packages += {'hugealign-' + linker: [linker, recipe['flags'] + install_facts['PULL_STUB']]}
endforeach

foreach name, package : packages
  configure_file(
    input: 'hugealign.pc.in',
    output: name + '.pc',
    configuration: install_facts + {
      'NAME': name,
      'LINKER': package[0],
      'FLAGS': ' '.join(package[1]).replace('{directory}', '${libdir}/hugealign'),
      'INCLUDEDIR': '${libdir}' / install_facts['INCLUDEDIR_FROM_LIBDIR'],
      'BINDIR': '${libdir}' / install_facts['BINDIR_FROM_LIBDIR'],
    },
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach
