linker = get_option('linker')
if unsupported == '' and linker == 'auto'
  hugealign_languages = ['c', 'cpp']
  subdir('linker')
  linker = hugealign_linker
  if linker == ''
    unsupported = 'the linker is none of bfd, gold, lld and mold'
  endif
endif

pulls = {'hugealign-layout': [], 'hugealign': [], 'hugealign-manual': []}
if stub_arch != ''
  pulls += {'hugealign': [pull_stub], 'hugealign-manual': [pull_manual_stub]}
elif unsupported == ''
  message('there is no stub for @0@ yet: the layout comes alone'.format(host_machine.cpu_family()))
endif

foreach name, pull : pulls
  if unsupported != ''
    message('@0@ is not available: @1@'.format(name, unsupported))
    provided = dependency('', required: false)
  elif name == 'hugealign-manual' and stub_arch == ''
    provided = dependency('', required: false)
  else
    script = recipes[linker]['script'] ? ['-Wl,-T,' + padding_script] : []
    provided = declare_dependency(
      link_args: layout_flags[linker] + script + pull,
      link_with: archive,
      include_directories: stub_includes,
    )
  endif
  meson.override_dependency(name, provided)
endforeach

foreach name, program : programs
  meson.override_find_program(name, program)
endforeach
