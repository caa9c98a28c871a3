if curl.found()
  client_support = files('../turn/replies.c', 'server.c')
  node_program = find_program('node', required: false)
  suites += {
    'client': {
      'sources': client_support + files(
        'callbacks.c',
        'client.c',
        'many.c',
        'process.c',
        'programs.c',
        'tls.c',
      ),
      'c_args': '-DNODE="@0@"'.format(node_program.found() ? node_program.full_path() : 'node'),
    },
    'threads': {'sources': client_support + files('store.c', 'threads.c')},
  }
endif
