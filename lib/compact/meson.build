sources += files(
  'compactor.c',
  'gauge.c',
  'scope.c',
  'transcript.c',
  'weight.c',
)
