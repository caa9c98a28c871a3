sources += files(
  'config.c',
  'environment.c',
  'header.c',
  'model.c',
  'params.c',
  'secrets.c',
  'settings.c',
  'tools.c',
)
