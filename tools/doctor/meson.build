# The trial is the stub itself, in a translation unit of its own.
program_sources += {
  'hugealign-doctor': files('causes.c', 'loader.c', 'main.c', 'report.c', 'subject.c', 'trial.c', 'warnings.c'),
}
