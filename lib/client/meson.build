if curl.found()
  sources += files('client.c', 'poller.c', 'transfer.c')
else
  sources += files('absent.c')
endif
