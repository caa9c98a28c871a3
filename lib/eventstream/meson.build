sources += files('fields.c', 'split.c')
