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
  'room.c',
  'rules.c',
  'runner.c',
  'search.c',
  'talk.c',
)
turn_library = static_library('turn', turn_tests, dependencies: test_dependencies)

# The second runs the same tests with the store's work on the history's thread.
suites += {
  'turn': {'sources': files('rig.c'), 'link_whole': turn_library},
  'turn-queued': {'sources': files('rig.c'), 'link_whole': turn_library, 'c_args': '-DRIG_QUEUES'},
}
