cli_sources = files('arguments.c', 'install.c', 'json.c', 'program.c', 'recipe.c', 'text.c')
