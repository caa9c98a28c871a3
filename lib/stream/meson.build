sources += files(
  'conclude.c',
  'frame.c',
  'headers.c',
  'mask.c',
  'recorder.c',
  'stream.c',
)
