# SPDX-License-Identifier: 0BSD
#
# Adds the option "order" to hugealign_link_args and compile_args.

# A string, since files() may not leave a subproject.
order_list = meson.global_source_root() / get_option('order')
if not fs.is_file(order_list)
  mistakes += 'order: there is no file ' + order_list
  subdir_done()
elif hugealign_recipes[hugealign_linker]['order'].length() == 0
  message(hugealign_linker, 'cannot order functions, so the link goes on unordered')
  subdir_done()
endif

# Meson configures again when the list changes, and the new name makes it link again.
order_file = meson.current_build_dir() / fs.hash(order_list, 'md5') + '.' + hugealign_linker
converted = run_command('sh', files('../../linker-scripts/order.sh'), hugealign_linker, order_list, order_file,
                        check: false)
mistakes += converted.returncode() == 0 ? [] : converted.stderr()

compile_args += '-ffunction-sections'
hugealign_link_args += ['-ffunction-sections', pull_hot_range]
foreach flag : hugealign_recipes[hugealign_linker]['order']
  hugealign_link_args += flag.replace('{order}', order_file)
endforeach
