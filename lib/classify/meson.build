sources += files(
  'classes.c',
  'classify.c',
  'error.c',
  'figures.c',
  'labels.c',
  'patterns.c',
  'plain.c',
  'pointer.c',
  'wait.c',
)
