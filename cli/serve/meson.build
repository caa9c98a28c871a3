command_sources += files(
  'connection.c',
  'cors.c',
  'request.c',
  'response.c',
  'script.c',
  'server.c',
  'trace.c',
)
