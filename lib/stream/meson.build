sources += files(
  'conclude.c',
  'frame.c',
  'head.c',
  'mask.c',
  'stream.c',
  'tap.c',
)
