# Reads recipe.txt, link_rules.h and the page size, for everything that is derived from them.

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

link_rules = {}
foreach line : fs.read('../tools/runtime/plan/link_rules.h').split('\n')
  words = line.split()
  if words.length() > 2 and words[0] == '#define'
    link_rules += {words[1]: line.replace('#define ' + words[1], '').strip().strip('"')}
  endif
endforeach

# The usual size needs no compiler for the build machine.
page_size = '0x200000'
page_bytes = 2097152
if get_option('page_size') != '2M' and not add_languages('c', native: true, required: false)
  mistakes += 'page_size needs a C compiler for the build machine'
elif get_option('page_size') != '2M'
  typed_size = ''.join(get_option('page_size').split()).replace('\\', '\\\\').replace('"', '\\"')
  verdict = meson.get_compiler('c', native: true).run(
    files('parse_page_size.c'), args: ['-w', '-DTYPED_SIZE="@0@"'.format(typed_size)], name: 'page size')
  if verdict.compiled() and verdict.returncode() == 0
    page_size = verdict.stdout().split()[0]
    page_bytes = verdict.stdout().split()[1].to_int()
  else
    mistakes += 'page_size must be @0@, such as 2M, not "@1@"'.format(verdict.stdout(), get_option('page_size'))
  endif
endif

base_address = ''
if (page_bytes > link_rules['USUAL_BASE_ALIGNMENT'].to_int()
    or host_machine.cpu_family() not in link_rules['USUAL_BASE_CPUS'].split())
  base_address = page_bytes > link_rules['USUAL_BASE_ALIGNMENT'].to_int() ? page_size : link_rules['LOWEST_BASE']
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
