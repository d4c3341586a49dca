program_sources = {}
program_libraries = {}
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
if libdw.found()
  subdir('order')
endif
if libcap_ng.found()
  subdir('bench')
  subdir('collapse')
  subdir('doctor')
  subdir('run')
  subdir('service')
  subdir('front')
endif
