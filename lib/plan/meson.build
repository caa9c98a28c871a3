sources += files(
  'body.c',
  'fit.c',
  'names.c',
  'plan.c',
  'results.c',
)
