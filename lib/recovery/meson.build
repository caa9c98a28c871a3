sources += files(
  'decide.c',
  'options.c',
  'search.c',
)
