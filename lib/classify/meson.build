sources += files(
  'classes.c',
  'classify.c',
  'error.c',
  'figures.c',
  'labels.c',
  'patterns.c',
  'plain.c',
  'wait.c',
)
