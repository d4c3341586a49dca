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

if add_languages('c', native: true, required: false)
  meson.override_find_program('hugealign-check', executable(
    'hugealign-skip', 'skip.c', c_args: ['-w', '-DREASON="@0@"'.format(unsupported)], native: true))
endif
