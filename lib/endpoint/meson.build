sources += files(
  'endpoint.c',
  'url.c',
)
