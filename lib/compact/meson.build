sources += files(
  'compactor.c',
  'scope.c',
)
