command_sources += files('loop.c', 'prose.c', 'screen.c', 'view.c')
