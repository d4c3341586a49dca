# SPDX-License-Identifier: 0BSD
#
# All that a project gets on a target where hugealign cannot work. This must run on any system.

message('hugealign is not used:', unsupported)
foreach name : ['hugealign', 'hugealign-layout', 'hugealign-manual']
  meson.override_dependency(name, dependency('', required: false))
endforeach
link_args = []
layout_link_args = []
manual_link_args = []
link_depends = []

# The gate exits with 77, which meson reports as skipped. Meson 1.12 does not build a test's program
# for it, and earlier versions refuse a script among a test's depends.
if meson.version().version_compare('>=1.12')
  meson.override_find_program('hugealign-check', find_program('skip.py'))
elif add_languages('c', native: true, required: false)
  meson.override_find_program('hugealign-check', executable('hugealign-skip', 'skip.c', native: true))
endif
