sources += files(
  'conclude.c',
  'frame.c',
  'headers.c',
  'mask.c',
  'owner.c',
  'recorder.c',
  'stream.c',
)
