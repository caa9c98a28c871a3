sources += files('event.c', 'reader.c', 'split.c')
