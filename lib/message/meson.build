sources += files('access.c', 'chain.c', 'message.c')
