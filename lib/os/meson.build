sources += files('file.c', 'thread.c')
