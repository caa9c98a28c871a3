sources += files(
  'access.c',
  'config.c',
  'environment.c',
  'header.c',
  'location.c',
  'model.c',
  'params.c',
  'secrets.c',
  'settings.c',
  'sigv4.c',
  'tools.c',
)
