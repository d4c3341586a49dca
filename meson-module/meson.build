# SPDX-License-Identifier: 0BSD
#
# What a project gets from hugealign as a subproject.

if unsupported == ''
  hugealign_linker = get_option('linker') == 'auto' ? '' : get_option('linker')
  hugealign_languages = ['c', 'cpp']
  hugealign_directory = fs.parent(padding_script)
  subdir('linker')
  if hugealign_linker == ''
    unsupported = 'the linker is none of ' + ', '.join(hugealign_recipes.keys())
  endif
endif

compile_args = []
if unsupported == '' and get_option('order') != '' and not standalone
  subdir('order')
endif

pulls = {'hugealign-layout': [], 'hugealign': [], 'hugealign-manual': []}
if stub_arch != ''
  pulls += {'hugealign': [pull_stub], 'hugealign-manual': [pull_manual_stub]}
elif unsupported == ''
  message('there is no stub for @0@ yet: the layout comes alone'.format(host_machine.cpu_family()))
endif

# For a library's own link_args and link_depends. Unlike a dependency, those never reach its users,
# and a static library ignores them.
link_depends = unsupported == '' ? [archive] : []
library_args = {}
foreach name, pull : pulls
  provided = dependency('', required: false)
  library_args += {name: []}
  if unsupported != ''
    message('@0@ is not available: @1@'.format(name, unsupported))
  elif name != 'hugealign-manual' or stub_arch != ''
    provided = declare_dependency(
      compile_args: compile_args,
      link_args: hugealign_link_args + pull,
      link_with: archive,
      include_directories: stub_includes,
    )
    library_args += {name: hugealign_link_args + pull + archive.full_path()}
  endif
  meson.override_dependency(name, provided)
endforeach
link_args = library_args['hugealign']
layout_link_args = library_args['hugealign-layout']
manual_link_args = library_args['hugealign-manual']

if standalone
  subdir_done()
endif

if unsupported == ''
  meson.add_postconf_script(
    find_program('clean_pc_files.py'), hugealign_link_args, pull_stub, pull_manual_stub)
  if get_option('default_library') != 'shared'
    message('hugealign has no effect on a static library: it belongs to the final link')
  endif
endif

replaced = 'hugealign-check is replaced by a smaller gate, and hugealign-patch is not built:'
needs_small_gate = missing_libraries != ''
if needs_small_gate
  warning(replaced, missing_libraries)
elif tools_feature.disabled() and not find_program('hugealign-check', native: true, required: false).found()
  message(replaced, 'the option hugealign:tools is disabled, itself or by auto_features')
  needs_small_gate = true
endif
if needs_small_gate and add_languages('c', native: true, required: false)
  programs += {
    'hugealign-check': executable(
      'hugealign-gate',
      '../tools/integrations/dropin/gate.c',
      c_args: '-DHUGEALIGN_PAGE_SIZE=' + page_size,
      override_options: c11,
      native: true,
      build_by_default: false,
    ),
  }
endif
foreach name, program : programs
  meson.override_find_program(name, program)
endforeach
