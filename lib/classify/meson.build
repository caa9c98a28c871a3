sources += files(
  'classify.c',
  'error.c',
  'figures.c',
  'patterns.c',
  'wait.c',
)
