stub_architectures += {
  'x86_64': {'machine': 'EM_X86_64', 'max_base_page': 4096, 'gcc_args': ['-fcf-protection=full']},
}
