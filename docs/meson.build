scdoc = find_program('scdoc', native: true, required: get_option('man'))
pages = {'hugealign.7': 'man7', 'hugealign-heap.7': 'man7'}
foreach name : programs.keys()
  pages += {name + '.1': 'man1'}
endforeach
foreach page, section : scdoc.found() ? pages : {}
  custom_target(
    input: 'man' / page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / section,
  )
endforeach
