# Reads recipe.txt and the page size, for everything that is derived from them.

# Each -u pulls one member out of libhugealign.a, however often it arrives.
pull_stub = '-Wl,-u,hugealign_constructor'
pull_hot_range = '-Wl,-u,hugealign_hot'
pull_manual_stub = '-Wl,-u,hugealign_apply'

padding_sources = files('hot_range.c', 'padding.c', 'padding_bfd.c')
padding_script = meson.current_source_dir() / 'hugealign-lld.ld'
if standalone
  fs.copyfile('hugealign-lld.ld', install: true, install_dir: private_libdir)
  fs.copyfile('order.sh', install: true, install_dir: private_libdir)
endif

# Meson cannot run the size parser, so the option is compared with each size's spellings.
typed_size = get_option('page_size').to_lower().replace(' ', '').strip()
page_size = ''
bytes = 65536
foreach bit : range(16, 31)
  hex = '0x' + ['1', '2', '4', '8'][bit % 4]
  foreach zero : range(bit / 4)
    hex += '0'
  endforeach
  spellings = [hex, bytes.to_string()]
  foreach letter, unit : {'k': 1024, 'm': 1048576, 'g': 1073741824}
    foreach suffix : bytes >= unit ? ['', 'b', 'ib'] : []
      spellings += (bytes / unit).to_string() + letter + suffix
    endforeach
  endforeach
  if typed_size in spellings
    page_size = hex
    page_bytes = bytes
  endif
  bytes = bytes * 2
endforeach
if page_size == ''
  error('page_size must be a power of two from 64K to 1G, such as 2M, not "@0@"'.format(
    get_option('page_size')))
endif

# Linkers put a fixed-address program at 2 or 4 MiB on these two architectures, and lower on others.
base_address = ''
if page_bytes > 2097152 or host_machine.cpu_family() not in ['x86_64', 'aarch64']
  base_address = page_bytes > 4194304 ? page_size : '0x400000'
endif

recipe_rows = []
hugealign_recipes = {}
foreach row : fs.read('recipe.txt').strip().split('\n')
  if not row.startswith('#')
    recipe_rows += row
    fields = row.replace('{page}', page_size).replace('{base}', base_address).split('|')
    hugealign_recipes += {
      fields[0]: {
        'banner': fields[1],
        'signature': fields[2],
        'flags': fields[3].split() + fields[4].split(),
        'base': base_address == '' ? [] : fields[5].split(),
        'order': fields[6].split(),
      },
    }
  endif
endforeach
