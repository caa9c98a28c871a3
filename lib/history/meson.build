sources += files(
  'attempt_codec.c',
  'calls.c',
  'commit.c',
  'conversation.c',
  'damage.c',
  'fields.c',
  'format1.c',
  'import.c',
  'journal.c',
  'list.c',
  'manage.c',
  'media.c',
  'metadata.c',
  'migrate.c',
  'open.c',
  'path.c',
  'prune.c',
  'read.c',
  'record_codec.c',
  'records.c',
  'result.c',
  'sqlite.c',
  'sqlite_error.c',
  'sqlite_file.c',
  'sqlite_guard.c',
  'store.c',
  'transaction.c',
)
vector_sources += files('checksum.c')
if libpq.found()
  sources += files('postgres.c', 'postgres_connect.c')
endif
