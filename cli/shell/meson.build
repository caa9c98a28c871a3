command_sources += files('flags.c', 'input.c', 'print.c', 'store.c', 'text.c')
