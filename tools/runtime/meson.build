subdir('plan')

# An architecture is a folder in arch/, with nothing to register elsewhere.
runtime_dir = meson.current_source_dir()
stub_architectures = {}
foreach folder : run_command('ls', runtime_dir / 'arch', check: true).stdout().split()
  subdir('arch' / folder)
endforeach
stub_machines = []
foreach arch, facts : stub_architectures
  stub_machines += facts['machine']
endforeach
if unsupported != ''
  stub_architectures = {}
endif
stub_arch = host_machine.cpu_family()
if stub_arch not in stub_architectures or host_machine.endian() != 'little'
  stub_arch = ''
endif
stub_includes = include_directories('include')

built_in_options = ' '.join(get_option('options').split()).replace('\\', '\\\\').replace('"', '\\"')
options_define = '-DHUGEALIGN_OPTIONS="@0@"'.format(built_in_options)
needs_heap_code = false
if built_in_options != '' and not add_languages('c', native: true, required: false)
  mistakes += 'options needs a C compiler for the build machine'
elif built_in_options != ''
  verdict = meson.get_compiler('c', native: true).run(
    files('validate_options.c'), args: ['-w', options_define], name: 'built-in options')
  if not verdict.compiled() or verdict.returncode() != 0
    mistakes += 'bad value for "options": ' + verdict.stdout()
  endif
  needs_heap_code = verdict.stdout() == 'heap'
endif

# A consumer's warning flags are for its own code.
stub_args = standalone ? [] : ['-w']
foreach line : fs.read('compile_flags.list').split('\n')
  stub_args += line.startswith('-') ? line : []
endforeach
# The heap's code runs inside malloc and mmap, so it must be fast, and unwinders must get through it.
heap_args = ['-O2', '-foptimize-sibling-calls', '-fasynchronous-unwind-tables']
# A program is marked for CET or BTI only if every part of it is.
marking_args = ['-fcf-protection=full', '-mbranch-protection=standard']

stub_settings = {
  'override_options': c11 + ['unity=off', 'b_coverage=false', 'b_pgo=off', 'b_sanitize=none',
                             'b_lto=false'],
  'build_by_default': standalone,
}
if unsupported != ''
  subdir_done()
endif

strict = cc.get_supported_arguments('-Werror=unused-command-line-argument')
native_stub_args = stub_args
foreach arg : marking_args
  if cc.has_multi_arguments(strict + [arg])
    native_stub_args += arg
  endif
endforeach

archive_sources = padding_sources
if stub_arch != ''
  archive_sources += files('entries/constructor.c', 'entries/hugealign_linked.c', 'entries/default_note.c')
  native_stub_args += '-I' + runtime_dir / 'arch' / stub_arch
endif
heap_objects = []
if stub_arch != '' and (standalone or needs_heap_code or built_in_options == '')
  heap_objects = static_library(
    'hugealign-heap',
    'entries/hugealign_heap.c',
    c_args: native_stub_args + heap_args,
    pic: true,
    kwargs: stub_settings,
  ).extract_all_objects(recursive: false)
endif
# Meson copies a library that is not installed into every installed static library that uses it.
archive_settings = {'pic': true, 'install': true, 'install_dir': standalone ? get_option('libdir') : false}
archive = static_library(
  'hugealign',
  archive_sources,
  objects: heap_objects,
  c_args: [native_stub_args, options_define, '-DHUGEALIGN_PAGE_SIZE=' + page_size,
           needs_heap_code ? '-DHUGEALIGN_NEEDS_HEAP_CODE' : []],
  kwargs: stub_settings + archive_settings,
)
if standalone
  subdir('include')
  custom_target(
    input: 'entries/settings.S',
    output: 'settings.S',
    depfile: 'settings.d',
    command: [find_program('../integrations/dropin/amalgamate.py'), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
    install: true,
    install_dir: private_libdir,
  )
endif

# Every process of a build loads the heap's library, and pays for each of its mappings and symbols.
heap_link_args = ['-Wl,-z,now', '-nostartfiles', cc.get_supported_link_arguments('-Wl,-z,noseparate-code')]
preloaded_libraries = {
  'hugealign-run': {'sources': files('entries/preload.c'), 'c_args': native_stub_args},
  'hugealign-data': {'sources': files('entries/data.c'), 'c_args': native_stub_args + heap_args,
                     'link_args': heap_link_args},
}
foreach name, settings : standalone and stub_arch != '' ? preloaded_libraries : {}
  shared_module(name, install: true, install_dir: private_libdir, kwargs: stub_settings + settings)
endforeach

if standalone and stub_arch == 'x86_64'
  link_platforms = find_program('entries/link-platforms')
  run_command(link_platforms, meson.current_build_dir(), cc.cmd_array(), check: true)
  meson.add_install_script('sh', '-c', 'folder=$DESTDIR$1 && shift && "$0" "$folder" "$@"',
                           link_platforms.full_path(), get_option('prefix') / private_libdir, cc.cmd_array())
endif
