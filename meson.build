project(
  'hugealign',
  'c',
  version: '0.4.0',
  license: 'MIT AND 0BSD',
  meson_version: '>=1.0.0',
  default_options: ['warning_level=2', 'buildtype=debugoptimized'],
)

# A subproject builds only what the consumer uses, and installs nothing.
standalone = not meson.is_subproject()
fs = import('fs')
cc = meson.get_compiler('c')
private_libdir = get_option('libdir') / 'hugealign'

subdir('linker-scripts')
subdir('tools')
subdir('./meson-module') # without ./, meson takes the name for one of its own
if standalone
  if 'hugealign-run' in programs
    subdir('tools/packaging')
  endif
  subdir('docs')
  subdir('tests')
endif
