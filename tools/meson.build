c11 = ['c_std=c11']

subdir('runtime')

# From one installation directory to another, so that the prefix can be moved.
relative_paths = {}
foreach pair : [['bindir', 'libdir'], ['bindir', 'includedir'], ['libdir', 'bindir'], ['libdir', 'includedir']]
  path = get_option('prefix') / get_option(pair[1])
  if not get_option(pair[0]).startswith('/') and not get_option(pair[1]).startswith('/')
    path = get_option(pair[1])
    foreach part : get_option(pair[0]).split('/')
      path = '..' / path
    endforeach
  endif
  relative_paths += {'@1@_FROM_@0@'.format(pair[0], pair[1]).to_upper(): path}
endforeach

cpu_macros = {'ppc64': '__powerpc64__', 'riscv64': '__riscv', 'loongarch64': '__loongarch64',
              'mips64': '__mips64', 'sparc64': '__sparc__'}
install_facts = relative_paths + {
  'TARGET_MACRO': cpu_macros.get(host_machine.cpu_family(), '__@0@__'.format(host_machine.cpu_family())),
  'VERSION': meson.project_version(),
  'CPU': host_machine.cpu_family(),
  'PULL_HOT_RANGE': pull_hot_range,
  'PULL_STUB': stub_arch != '' ? pull_stub : '',
  'PULL_MANUAL_STUB': stub_arch != '' ? pull_manual_stub : '',
}

if standalone and unsupported == ''
  subdir('integrations')
endif

# A consumer runs the programs during its build. A package ships them to the host.
tools_native = not standalone
tools_feature = get_option('tools')
tools_required = standalone or (tools_feature.enabled() and not get_option('auto_features').enabled())
programs = {}
missing_libraries = ''
if tools_feature.disabled() or not add_languages('c', native: tools_native, required: false)
  subdir_done()
endif
libelf = dependency('libelf', native: tools_native, required: false)
jansson = dependency('jansson', native: tools_native, required: false)
if not libelf.found() or not jansson.found()
  missing_libraries = ('the programs need libelf and Jansson. Install libelf-dev and libjansson-dev,'
                       + ' or elfutils-libelf-devel and jansson-devel')
  mistakes += tools_required ? missing_libraries : []
  subdir_done()
endif

config = configuration_data()
foreach name, value : install_facts
  config.set_quoted(name, value)
endforeach
config.set('DEFAULT_PAGE_SIZE', page_size)
config.set('RECIPES', '{"@0@"}'.format('"}, {"'.join(recipe_rows).replace('|', '", "')))
config.set('STUB_MACHINES', ', '.join(stub_machines))
config.set('TARGET_MACHINE', stub_architectures.get(stub_arch, {}).get('machine', 'EM_NONE'))
configure_file(output: 'config.h', configuration: config)

tool_settings = {
  'c_args': ['-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', standalone ? [] : '-w'],
  'dependencies': [libelf.partial_dependency(compile_args: true), jansson.partial_dependency(compile_args: true)],
  'include_directories': include_directories('.'),
  'override_options': c11,
  'native': tools_native,
  'build_by_default': standalone,
}

# The programs that need more than libelf and Jansson are left out without it, unless tools=enabled.
libcap_ng = dependency('', required: false)
libdw = libcap_ng
if standalone and stub_arch != ''
  libcap_ng = dependency('libcap-ng', required: tools_feature, not_found_message:
    'Without libcap-ng-dev or libcap-ng-devel, the launcher and the programs that use it are left out')
  libdw = dependency('libdw', required: tools_feature, not_found_message:
    'Without libdw-dev or elfutils-devel, hugealign-order is left out')
endif

subdir('lib')
subdir('programs')

# Here, so that they are all in one directory of the build.
foreach name, sources : program_sources
  libraries = {'dependencies': [libcap_ng, libelf, jansson, name == 'hugealign-order' ? libdw : []]}
  if get_option('static_diagnostics') and name in ['hugealign-status', 'hugealign-doctor']
    static_args = run_command('pkg-config', '--static', '--libs', 'libcap-ng', 'libelf', 'jansson', check: true)
    libraries = {'link_args': ['-static'] + static_args.stdout().split()}
  endif
  program = executable(
    name,
    sources,
    link_with: [program_libraries.get(name, []), common],
    install: standalone,
    # "meson test --no-rebuild" needs the gate to be there.
    kwargs: tool_settings + libraries + {'build_by_default': standalone or name == 'hugealign-check'},
  )
  programs += {name: program}
endforeach
