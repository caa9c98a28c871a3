sources += files('fields.c', 'reader.c', 'split.c')
