command_sources += files('blocks.c', 'describe.c', 'encode.c', 'events.c', 'json.c', 'outcome.c')
