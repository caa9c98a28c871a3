suites += {
  'events': {'sources': files('../turn/replies.c', '../turn/rig.c', 'queue.c')},
}
