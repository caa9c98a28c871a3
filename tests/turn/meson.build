turn_tests = files(
  'checks.c',
  'clear.c',
  'commit.c',
  'compaction.c',
  'config.c',
  'deferring.c',
  'hooks.c',
  'interrupting.c',
  'later.c',
  'losses.c',
  'metadata.c',
  'own_settings.c',
  'queued.c',
  'recovery.c',
  'replies.c',
  'rig.c',
  'room.c',
  'rules.c',
  'runner.c',
  'search.c',
  'talk.c',
)

# The second runs the same tests with the store's work on the history's thread.
suites += {
  'turn': {'sources': turn_tests},
  'turn-queued': {'sources': turn_tests, 'c_args': '-DRIG_QUEUES'},
}
