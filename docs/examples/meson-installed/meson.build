project('server', 'c')

linker = meson.get_compiler('c').get_linker_id().replace('ld.', '')
hugealign = dependency('hugealign-' + linker)
exe = executable('server', 'server.c', dependencies: hugealign)
test('layout', find_program('hugealign-check'), args: exe.full_path(), depends: exe)
