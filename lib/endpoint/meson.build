sources += files(
  'cloud.c',
  'endpoint.c',
  'family.c',
  'url.c',
)
