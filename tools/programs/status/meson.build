program_sources += {
  'hugealign-status': files(
    'code_causes.c', 'data.c', 'gates.c', 'main.c', 'measure.c', 'metrics.c', 'objects.c',
    'report.c', 'unit_names.c', 'unit_report.c', 'units.c',
    '../../runtime/data/settings.c',
  ),
}

install_data('monitoring/hugealign-status.service', 'monitoring/hugealign-status.timer',
             install_dir: 'lib/systemd/system')
install_data('monitoring/alerts.yml', install_dir: get_option('datadir') / 'hugealign')
