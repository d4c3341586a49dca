# SPDX-License-Identifier: 0BSD
#
# What a project gets from hugealign as a subproject.

hugealign_linker = get_option('linker') == 'auto' ? '' : get_option('linker')
hugealign_languages = ['c', 'cpp']
hugealign_directory = fs.parent(padding_script)
subdir('linker')
is_usable = hugealign_linker in hugealign_recipes
linker_names = ', '.join(hugealign_recipes.keys())
if not is_usable and get_option('linker') != 'auto'
  mistakes += 'linker must be one of auto, @0@, not "@1@"'.format(linker_names, get_option('linker'))
elif not is_usable
  message('hugealign is not used: the linker is none of', linker_names)
elif stub_arch == ''
  message('there is no stub for @0@ yet: the layout comes alone'.format(host_machine.cpu_family()))
endif
if get_option('default_library') != 'shared'
  message('hugealign has no effect on a static library: it belongs to the final link')
endif

if 'hugealign-check' not in programs and add_languages('c', native: true, required: false)
  replaced = 'hugealign-check is replaced by a smaller gate, and hugealign-patch is not built:'
  if missing_libraries != ''
    warning(replaced, missing_libraries)
  else
    message(replaced, 'the option hugealign:tools is disabled, itself or by auto_features')
  endif
  programs += {
    'hugealign-check': executable(
      'hugealign-gate',
      '../tools/integrations/dropin/gate.c',
      c_args: ['-w', '-DHUGEALIGN_PAGE_SIZE=' + page_size],
      override_options: c11,
      native: true,
    ),
  }
endif
foreach name, program : programs
  meson.override_find_program(name, program)
endforeach

compile_args = []
if is_usable and get_option('order') != ''
  subdir('order')
endif

# With settings.S, a target chooses its own options by -DHUGEALIGN_OPTIONS, unless ours are set.
settings = built_in_options == '' ? [runtime_dir / 'entries/settings.S'] : []
pulls = {'hugealign-layout': [], 'hugealign': [], 'hugealign-manual': []}
if stub_arch != ''
  pulls += {'hugealign': [pull_stub] + settings, 'hugealign-manual': [pull_manual_stub] + settings}
endif

# The archive must follow settings.S, but meson puts link_with before link_args. So it goes by its
# path, and this library is there to make the consumer's link depend on it. The link depends on the gate
# too, since meson 1.12 does not build a test's program for it.
link_depends = is_usable ? [archive] : []
link_depends += programs.get('hugealign-check', [])
archive_dependency = static_library(
  'hugealign-depends',
  '../linker-scripts/padding.c',
  c_args: [native_stub_args, '-DHUGEALIGN_PAGE_SIZE=' + page_size],
  link_depends: link_depends,
  kwargs: stub_settings + archive_settings,
)

# For a library's own link_args and link_depends. Unlike a dependency, those never reach its users,
# and a static library ignores them.
library_args = {}
foreach name, pull : pulls
  provided = dependency('', required: false)
  library_args += {name: []}
  if is_usable and (name != 'hugealign-manual' or stub_arch != '')
    library_args += {name: hugealign_link_args + pull + archive.full_path()}
    provided = declare_dependency(
      compile_args: compile_args,
      link_args: library_args[name],
      link_with: archive_dependency,
      include_directories: stub_includes,
    )
  endif
  meson.override_dependency(name, provided)
endforeach
link_args = library_args['hugealign']
layout_link_args = library_args['hugealign-layout']
manual_link_args = library_args['hugealign-manual']
meson.add_postconf_script(find_program('clean_pc_files.py'), link_args, pull_manual_stub)
