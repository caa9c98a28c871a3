sources += files(
  'config.c',
  'environment.c',
  'model.c',
  'params.c',
  'settings.c',
  'tools.c',
)
