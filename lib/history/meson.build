sources += files(
  'attempt_codec.c',
  'batch.c',
  'calls.c',
  'commit.c',
  'conversation.c',
  'damage.c',
  'fields.c',
  'format1.c',
  'import.c',
  'job.c',
  'journal.c',
  'list.c',
  'manage.c',
  'media.c',
  'metadata.c',
  'migrate.c',
  'open.c',
  'path.c',
  'prune.c',
  'queue.c',
  'read.c',
  'recent.c',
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
  sources += files('postgres.c', 'postgres_connect.c', 'postgres_error.c', 'postgres_wait.c')
  sources += files('../os/socket_wait.c')
endif
