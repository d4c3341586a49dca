# Sets hugealign_linker to bfd, gold, lld or mold, or to '' for any other, from hugealign_languages.
#
# get_linker_id() is fixed at the first set-up, and goes stale when link arguments change. So each
# linker is recognised by an argument that those further down do not take.
hugealign_signatures = [
  ['mold', '-Wl,--no-quick-exit'],
  ['lld', '-Wl,-z,separate-loadable-segments'],
  ['gold', '-Wl,--no-keep-files-mapped'],
  ['bfd', '-Wl,--reduce-memory-overheads'],
]

# Meson does not tell a subproject which language will link. Where the two differ, bfd is taken
# for the default of a language that the project does not use.
hugealign_linker = ''
foreach hugealign_language : hugealign_languages
  if hugealign_linker in ['', 'bfd'] and add_languages(hugealign_language, native: false, required: false)
    foreach hugealign_signature : hugealign_signatures
      if meson.get_compiler(hugealign_language).has_link_argument(hugealign_signature[1])
        hugealign_linker = hugealign_signature[0]
        break
      endif
    endforeach
  endif
endforeach
