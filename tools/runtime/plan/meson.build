plan_sources = files('mapping.c', 'note.c', 'options.c', 'windows.c', 'words.c')
