common_sources = plan_sources + files(
  'base/cause.c', 'base/memory.c', 'base/scope.c', 'base/text.c',
  'cli/arguments.c', 'cli/install.c', 'cli/json.c', 'cli/order_list.c', 'cli/program.c', 'cli/recipe.c',
  'elf/facts.c', 'elf/file.c', 'elf/functions.c', 'elf/identify.c', 'elf/predict.c', 'elf/stable_name.c',
  'proc/cgroup.c', 'proc/child.c', 'proc/collapsible.c', 'proc/enabled.c',
  'proc/path.c', 'proc/pids.c', 'proc/process.c', 'proc/staged.c',
  'proc/system.c', 'proc/unit_names.c',
)
common = static_library('common', common_sources, kwargs: tool_settings)
if standalone
  subdir('inspect')
endif

if stub_architectures.keys().length() > 0
  subdir('rewrite')
  subdir('stage')
endif
if libcap_ng.found()
  subdir('launch')
endif
