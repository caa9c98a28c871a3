sources += files(
  'calls.c',
  'codec.c',
  'commit.c',
  'conversation.c',
  'import.c',
  'journal.c',
  'manage.c',
  'open.c',
  'read.c',
  'records.c',
  'result.c',
  'sqlite.c',
  'sqlite_error.c',
  'sqlite_file.c',
  'sqlite_guard.c',
  'store.c',
)
if libpq.found()
  sources += files('postgres.c', 'postgres_connect.c')
endif
