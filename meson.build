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
  foreach mistake : mistakes
    warning(mistake)
  endforeach
  # Meson drops an optional subproject that calls error(), and with it the gate. It finds this
  # target's missing depfile only while it writes the build files, which stops the whole set-up.
  if mistakes.length() > 0
    custom_target('hugealign cannot go on, for the reason in its warning above', output: 'mistake',
                  command: ['false', '@DEPFILE@'], build_by_default: true)
  endif
endif
