sources += files(
  'config.c',
  'environment.c',
  'header.c',
  'model.c',
  'params.c',
  'settings.c',
  'tools.c',
)
