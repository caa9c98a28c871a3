sources += files('decide.c', 'options.c')
