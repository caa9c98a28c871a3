command_sources += files(
  'attachments.c',
  'limits.c',
  'metadata.c',
  'models.c',
  'plan.c',
  'recorder.c',
  'results.c',
  'runner.c',
  'settings.c',
)
