project('server', 'c')

linker = meson.get_compiler('c').get_linker_id().replace('ld.', '')
hugealign = dependency('hugealign-' + linker)
options = [hugealign.get_variable('settings'), '-DHUGEALIGN_OPTIONS=file']
exe = executable('server', 'server.c', dependencies: hugealign, link_args: options)
test('layout', find_program('hugealign-check'), args: ['--form=stub', '--options=file', exe.full_path()], depends: exe)
