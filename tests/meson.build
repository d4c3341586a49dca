# The offline subset, for packagers. tests/run has the rest.
python = import('python').find_installation('python3', modules: ['pytest', 'elftools'], required: false)
if not python.found()
  python = import('python').find_installation(modules: ['pytest', 'elftools'], required: false)
endif
if python.found() and programs.keys().length() > 0 and not meson.is_cross_build()
  test(
    'quick',
    python,
    args: ['-m', 'pytest', '-m', 'quick'],
    env: {'HUGEALIGN_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'},
    workdir: meson.project_source_root(),
    timeout: 600,
  )
else
  message('no tests: they need pytest, pyelftools and a native build with the programs')
endif

if get_option('fuzzers')
  subdir('fuzz')
endif
