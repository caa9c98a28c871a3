if curl.found()
  sources += files(
    'client.c',
    'failure.c',
    'network.c',
    'own_loop.c',
    'pool.c',
    'transfer.c',
    'trust.c',
    'waker.c',
  )
else
  sources += files('absent.c')
endif
