suites += {
  'turn': {
    'sources': files(
      'checks.c',
      'clear.c',
      'commit.c',
      'compaction.c',
      'config.c',
      'deferring.c',
      'hooks.c',
      'interrupting.c',
      'losses.c',
      'metadata.c',
      'own_settings.c',
      'recovery.c',
      'replies.c',
      'rig.c',
      'room.c',
      'rules.c',
      'runner.c',
      'search.c',
      'talk.c',
    ),
  },
}
if curl.found()
  suites += {
    'client': {'sources': files('client.c', 'many.c', 'replies.c', 'server.c')},
    'threads': {'sources': files('replies.c', 'server.c', 'threads.c')},
  }
endif
