# The link recipe. Meson, hugealign-flags, the fixes that hugealign-check prints, the .pc files and
# the drop-in are all derived from this table. docs/linking.md gives the reasons.
max_page = '-Wl,-z,max-page-size=@0@'
common_page = '-Wl,-z,common-page-size=@0@'
separate_segments = '-Wl,-z,separate-loadable-segments'

# Each -u pulls one member out of libhugealign.a, however often it arrives.
pull_padding = '-Wl,-u,hugealign_padding'
pull_stub = '-Wl,-u,hugealign_constructor'
pull_manual_stub = '-Wl,-u,hugealign_apply'

recipes = {
  'bfd': {
    'flags': [max_page, common_page, '-Wl,-z,separate-code'],
    'padding': pull_padding + '_bfd',
    'script': false,
  },
  'gold': {
    'flags': [max_page, common_page, '-Wl,--rosegment'],
    'padding': pull_padding,
    'script': false,
  },
  'lld': {
    # With common-page-size, lld 14 stretches RELRO over a hole and the program does not start.
    'flags': [max_page, separate_segments],
    'padding': pull_padding,
    'script': true,
  },
  'mold': {
    'flags': [max_page, common_page, separate_segments],
    'padding': pull_padding,
    'script': false,
  },
}

# What --version prints, in the order to try: lld and mold mention GNU's linkers too.
linker_banners = {'mold': 'mold ', 'lld': 'LLD ', 'gold': 'GNU gold ', 'bfd': 'GNU ld '}

padding_sources = files('padding.c', 'padding_bfd.c')
padding_script = meson.current_source_dir() / 'hugealign-lld.ld'
if standalone
  fs.copyfile('hugealign-lld.ld', install: true, install_dir: private_libdir)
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
  endif
  bytes = bytes * 2
endforeach
if page_size == ''
  error('page_size must be a power of two from 64K to 1G, such as 2M, not "@0@"'.format(
    get_option('page_size')))
endif

layout_flags = {}
recipe_rows = []
foreach linker, banner : linker_banners
  recipe = recipes[linker]
  flags = []
  foreach flag : recipe['flags']
    flags += flag.format(page_size)
  endforeach
  layout_flags += {linker: flags + recipe['padding']}
  recipe_rows += '{"@0@", "@1@", "@2@", "@3@", @4@}'.format(
    linker,
    banner,
    ' '.join(recipe['flags']).format('%1$#llx'),
    recipe['padding'],
    recipe['script'].to_string(),
  )
endforeach
