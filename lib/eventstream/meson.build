sources += files('crc.c', 'fields.c', 'split.c')
