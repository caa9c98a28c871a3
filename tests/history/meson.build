# These run on each back end.
history_tests = files(
  'old_store.c',
  'place.c',
  'samples.c',
  'script.c',
  'test_damage.c',
  'test_forks.c',
  'test_jobs.c',
  'test_journal.c',
  'test_metadata.c',
  'test_migration.c',
  'test_processes.c',
  'test_records.c',
  'test_results.c',
  'test_rewind.c',
  'test_streams.c',
  'test_views.c',
  'together.c',
  'workers.c',
)
history_library = static_library('history', history_tests, dependencies: test_dependencies)

sqlite_tests = files(
  'place_sqlite.c',
  'test_bodies.c',
  'test_busy.c',
  'test_disk.c',
  'test_files.c',
  'test_format.c',
  'test_hosts.c',
)
postgresql_tests = files('place_postgres.c', 'proxy.c', 'test_postgres.c')

suites += {'history': {'sources': sqlite_tests, 'link_whole': history_library}}
if libpq.found()
  suites += {'history-postgresql': {'sources': postgresql_tests, 'link_whole': history_library}}
endif
