sources += files(
  'config.c',
  'environment.c',
  'model.c',
)
