c11 = ['c_std=c11']

subdir('plan')
subdir('stub')

# A consumer runs the programs during its build. A package ships them to the host.
tools_native = not standalone
tools_feature = get_option('tools')
tools_required = tools_feature.enabled() or (standalone and tools_feature.auto())
programs = {}
if tools_feature.disabled() or not add_languages('c', native: tools_native, required: false)
  subdir_done()
endif
libelf = dependency('libelf', native: tools_native, required: tools_required)
jansson = dependency('jansson', native: tools_native, required: tools_required)
if not libelf.found() or not jansson.found()
  message('hugealign-check is not built: it needs the development files of libelf and Jansson')
  subdir_done()
endif

libdir_from_bindir = get_option('prefix') / get_option('libdir')
if not get_option('bindir').startswith('/') and not get_option('libdir').startswith('/')
  libdir_from_bindir = ''
  foreach part : get_option('bindir').split('/')
    libdir_from_bindir += '../'
  endforeach
  libdir_from_bindir += get_option('libdir')
endif

config = configuration_data()
config.set_quoted('VERSION', meson.project_version())
config.set('DEFAULT_PAGE_SIZE', page_size)
config.set('RECIPES', ', '.join(recipe_rows))
config.set_quoted('PULL_STUB', stub_arch != '' ? pull_stub : '')
config.set_quoted('PULL_MANUAL_STUB', stub_arch != '' ? pull_manual_stub : '')
config.set_quoted('LIBDIR_FROM_BINDIR', libdir_from_bindir)
config.set_quoted('TARGET_CPU', host_machine.cpu_family())
cpu_macros = {'ppc64': '__powerpc64__', 'riscv64': '__riscv', 'loongarch64': '__loongarch64',
              'mips64': '__mips64', 'sparc64': '__sparc__'}
config.set_quoted('TARGET_MACRO',
                  cpu_macros.get(host_machine.cpu_family(), '__@0@__'.format(host_machine.cpu_family())))
configure_file(output: 'config.h', configuration: config)

tool_settings = {
  'c_args': ['-D_GNU_SOURCE=', '-D_FILE_OFFSET_BITS=64', '-I' + stub_source_dir / 'arch' / stub_arch],
  'dependencies': [libelf, jansson],
  'include_directories': include_directories('.'),
  'override_options': c11,
  'native': tools_native,
  'build_by_default': standalone,
}

subdir('cli')
subdir('elf')
subdir('proc')
common_sources = plan_sources + cli_sources + elf_sources + proc_sources
common = static_library('common', common_sources, kwargs: tool_settings)

program_sources = {}
subdir('check')
if standalone and unsupported == ''
  subdir('flags')
endif
if stub_architectures.keys().length() > 0
  subdir('patch')
endif
if standalone
  subdir('status')
endif
if standalone and stub_arch != ''
  subdir('doctor')
  subdir('run')
endif

foreach name, sources : program_sources
  settings = tool_settings
  if get_option('static_diagnostics') and name in ['hugealign-status', 'hugealign-doctor']
    static_libraries = [dependency('libelf', static: true), dependency('jansson', static: true)]
    settings += {'dependencies': static_libraries, 'link_args': '-static'}
  endif
  program = executable(name, sources, link_with: common, install: standalone, kwargs: settings)
  programs += {name: program}
endforeach
