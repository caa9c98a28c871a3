sources += files(
  'astray.c',
  'check.c',
  'objection.c',
  'toolbox.c',
)
