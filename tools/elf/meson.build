elf_sources = files('facts.c', 'file.c', 'identify.c', 'predict.c')
