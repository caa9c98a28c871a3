suites += {
  'turn': {
    'sources': files('checks.c', 'commit.c', 'deferring.c', 'interrupting.c', 'own_settings.c', 'compaction.c', 'config.c', 'hooks.c', 'recovery.c', 'replies.c', 'rig.c'),
  },
}
if curl.found()
  suites += {
    'client': {'sources': files('client.c', 'many.c', 'replies.c', 'server.c')},
    'threads': {'sources': files('replies.c', 'server.c', 'threads.c')},
  }
endif
