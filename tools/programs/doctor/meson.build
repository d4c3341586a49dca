# The trial is the stub itself, so it is compiled as the stub is.
trial = static_library(
  'trial',
  'trial.c',
  c_args: native_stub_args,
  include_directories: include_directories('../..'),
  kwargs: stub_settings,
)
program_sources += {
  'hugealign-doctor': files('causes.c', 'launcher.c', 'loader.c', 'main.c', 'report.c', 'speed.c', 'subject.c',
                            'warnings.c'),
}
program_libraries += {'hugealign-doctor': [trial, launcher]}
