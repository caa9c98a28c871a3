suites += {
  'clouds': {
    'sources': files(
      '../turn/replies.c',
      '../turn/rig.c',
      'secrets.c',
    ),
  },
}
