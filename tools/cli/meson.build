cli_sources = files('arguments.c', 'install.c', 'json.c', 'memory.c', 'program.c', 'recipe.c', 'text.c')
