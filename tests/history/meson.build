# These run on each back end.
history_tests = files(
  'script.c',
  'test_forks.c',
  'test_journal.c',
  'test_records.c',
  'test_results.c',
)

suites += {'history': {'sources': history_tests + files('place_sqlite.c')}}
if libpq.found()
  suites += {'history-postgresql': {'sources': history_tests + files('place_postgres.c')}}
endif
