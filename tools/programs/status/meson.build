program_sources += {
  'hugealign-status': inspect_sources + files('gates.c', 'main.c', 'metrics.c', 'report.c'),
}

install_data('monitoring/hugealign-status.service', 'monitoring/hugealign-status.timer',
             install_dir: 'lib/systemd/system')
install_data('monitoring/alerts.yml', install_dir: get_option('datadir') / 'hugealign')
