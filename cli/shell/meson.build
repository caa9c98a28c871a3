command_sources += files('flags.c', 'input.c', 'print.c', 'store.c', 'text.c')
command_sources += files('system_posix.c')
