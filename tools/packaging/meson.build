# The files of the folder that a container image copies in. Only make-packages asks for them.
folder_programs = ['hugealign', 'hugealign-bench', 'hugealign-check', 'hugealign-collapse',
                   'hugealign-doctor', 'hugealign-patch', 'hugealign-run', 'hugealign-status']
folder_files = []

static_libraries = []
foreach name : ['libdw', 'libelf', 'jansson', 'libcap-ng']
  static_libraries += dependency(name, static: true, required: false)
endforeach
foreach name, program : programs
  if name in folder_programs
    folder_files += executable(
      name,
      'local_users.c',
      objects: program.extract_all_objects(recursive: false),
      link_with: [program_libraries.get(name, []), common],
      link_args: '-static',
      dependencies: static_libraries,
      build_by_default: false,
    )
  endif
endforeach

# Linked against no C library, these name no symbol version, and so load beside an older one than
# this machine's. They need no other file either: the loader stops the program if one is missing.
without_versions = ['-nostdlib', '-lgcc']
foreach name, settings : preloaded_libraries
  differences = {'link_args': [settings.get('link_args', []), without_versions], 'build_by_default': false}
  folder_files += shared_module(name, kwargs: stub_settings + settings + differences)
endforeach

alias_target('container-folder', folder_files)
