# SPDX-License-Identifier: 0BSD

# Sets hugealign_linker and hugealign_flags in a shell, for autoconf and the drop-in's make rules.
shell_cases = []
foreach linker, recipe : hugealign_recipes
  shell_cases += '  (*"@0@"*) hugealign_linker=@1@ hugealign_base=@2@\n    hugealign_flags="@3@" ;;'.format(
    recipe['banner'], linker, ' '.join(recipe['base']),
    ' '.join(recipe['flags']).replace('{directory}', '$hugealign_directory'))
endforeach
shell_recipe = fs.read('recipe.sh.in').replace('@CASES@', '\n'.join(shell_cases)).strip()

cmake_rule_lines = []
foreach name, value : link_rules
  cmake_rule_lines += 'set_property(GLOBAL PROPERTY HUGEALIGN_@0@ "@1@")'.format(name, value)
endforeach
cmake_rules = '\n'.join(cmake_rule_lines)

subdir('autoconf')
subdir('cmake')
subdir('dropin')
subdir('pkgconfig')
