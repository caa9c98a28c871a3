sources += files(
  'endpoint.c',
  'family.c',
  'url.c',
)
