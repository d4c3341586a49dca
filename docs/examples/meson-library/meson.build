# SPDX-License-Identifier: 0BSD
project('server', 'c', version: '1.0')

hugealign = subproject('hugealign', default_options: ['options=file'])
lib = library('server', 'server.c', c_args: '-Dmain=serve', install: true,
              link_args: hugealign.get_variable('link_args'),
              link_depends: hugealign.get_variable('link_depends'))
check = find_program('hugealign-check')
test('layout', check, args: ['--form=stub', '--options=file', '--skip-static', lib.full_path()],
     depends: lib)

import('pkgconfig').generate(lib)
