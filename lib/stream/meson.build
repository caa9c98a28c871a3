sources += files(
  'binary.c',
  'conclude.c',
  'events.c',
  'frame.c',
  'headers.c',
  'mask.c',
  'owner.c',
  'recorder.c',
  'stream.c',
)
