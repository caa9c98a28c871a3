sources += files(
  'capture.c',
  'http.c',
  'saved.c',
  'series.c',
)
