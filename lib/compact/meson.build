sources += files(
  'compaction.c',
  'scope.c',
)
