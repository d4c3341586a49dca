# SPDX-License-Identifier: 0BSD
#
# Takes hugealign_recipes, hugealign_languages, hugealign_directory with the linker script, and
# hugealign_linker, which is '' unless the user has named one. Sets hugealign_linker, or leaves it
# '' for an unknown linker, and hugealign_link_args.
#
# Meson does not show a project the command that it links with, and get_linker_id() goes stale when
# link arguments change. So the linker is recognised by its signature. Another linker may well take
# the same argument, so meson's name for it, and the banner under the link arguments, can each veto.

hugealign_detects = hugealign_linker == ''
hugealign_is_fixed = false
foreach hugealign_language : hugealign_languages
  # Meson does not tell a subproject which language will link. Where two differ, bfd is taken for
  # the default of a language that the project does not use.
  if hugealign_linker not in ['', 'bfd'] and hugealign_language != hugealign_languages[0]
    break
  elif not add_languages(hugealign_language, native: false, required: false)
    continue
  endif
  hugealign_compiler = meson.get_compiler(hugealign_language)
  hugealign_command = hugealign_compiler.cmd_array() + get_option(hugealign_language + '_link_args')

  hugealign_plan = run_command(hugealign_command, '-###', '-lc', check: false).stderr()
  if not get_option('b_pie') and '-pie' not in hugealign_plan.replace('"', ' ').split()
    hugealign_is_fixed = true
  endif
  if not hugealign_detects
    continue
  endif

  hugealign_banner = run_command(hugealign_command, '-Wl,--version', env: {'LC_ALL': 'C'}, check: false)
  hugealign_banner = hugealign_banner.stdout().split('\n')[0].split('compatible with')[0]
  hugealign_is_known = hugealign_banner == ''
  hugealign_candidate = ''
  foreach hugealign_name, hugealign_recipe : hugealign_recipes
    hugealign_is_known = hugealign_is_known or hugealign_banner.contains(hugealign_recipe['banner'])
    if hugealign_candidate == '' and hugealign_compiler.has_link_argument(hugealign_recipe['signature'])
      hugealign_candidate = hugealign_name
    endif
  endforeach
  if not hugealign_is_known or hugealign_compiler.get_linker_id().replace('ld.', '') not in hugealign_recipes
    hugealign_linker = ''
    break
  endif
  hugealign_linker = hugealign_candidate
endforeach

hugealign_link_args = []
if hugealign_linker in hugealign_recipes
  foreach hugealign_flag : hugealign_recipes[hugealign_linker]['flags']
    hugealign_link_args += hugealign_flag.replace('{directory}', hugealign_directory)
  endforeach
  hugealign_link_args += hugealign_is_fixed ? hugealign_recipes[hugealign_linker]['base'] : []
endif
