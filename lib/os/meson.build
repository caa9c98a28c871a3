sources += files('entropy.c', 'thread.c', is_windows ? 'file_windows.c' : 'file_posix.c')
if libpq.found()
  sources += files('socket_wait.c')
endif
