plan_sources = files('mapping.c', 'options.c', 'windows.c', 'words.c')
