sources += files(
  'answer.c',
  'commit.c',
  'input.c',
  'recover.c',
  'request.c',
  'shrink.c',
  'step.c',
  'turn.c',
)
