if curl.found()
  suites += {
    'client': {'sources': files('client.c', 'many.c', '../turn/replies.c', 'server.c')},
    'threads': {'sources': files('../turn/replies.c', 'server.c', 'threads.c')},
  }
endif
