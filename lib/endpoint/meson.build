sources += files(
  'cloud.c',
  'endpoint.c',
  'family.c',
  'route.c',
  'url.c',
)
