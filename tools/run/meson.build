shared_module(
  'hugealign-run',
  'preload.c',
  c_args: native_stub_args,
  install: true,
  install_dir: private_libdir,
  kwargs: stub_settings,
)
program_sources += {'hugealign-run': files('advice.c', 'main.c')}
