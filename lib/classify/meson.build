sources += files(
  'classify.c',
  'error.c',
  'patterns.c',
)
