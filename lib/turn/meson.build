sources += files(
  'answer.c',
  'commit.c',
  'config.c',
  'environment.c',
  'image.c',
  'input.c',
  'model.c',
  'recover.c',
  'request.c',
  'shrink.c',
  'step.c',
  'turn.c',
)
