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

# Why this target gets nothing from hugealign, if it does not.
unsupported = ''
if host_machine.system() != 'linux'
  unsupported = 'the target is not Linux'
elif cc.get_define('__LP64__', args: '-w') == ''
  unsupported = 'the target is not 64-bit'
endif
if unsupported != '' and not standalone
  subdir('./meson-module/unsupported') # without ./, meson takes the name for one of its own
  subdir_done()
endif

mistakes = []
subdir('linker-scripts')
subdir('tools')
if standalone
  assert(mistakes.length() == 0, '\n'.join(mistakes))
  if 'hugealign-run' in programs
    subdir('tools/packaging')
  endif
  subdir('docs')
  subdir('tests')
else
  subdir('./meson-module')
  # Meson drops an optional subproject that calls error(), and with it the gate. A script that fails
  # stops the whole set-up.
  foreach mistake : mistakes
    warning(mistake)
    meson.add_postconf_script('sh', '-c', 'echo "$0" >&2; exit 1', 'hugealign: ' + mistake)
  endforeach
endif
