stub_architectures += {
  'aarch64': {
    'machine': 'EM_AARCH64',
    'max_base_page': 65536,
    'gcc_args': ['-mbranch-protection=standard'],
  },
}
