sources += files(
  'answer.c',
  'body.c',
  'clip.c',
  'fit.c',
  'input.c',
  'names.c',
  'plan.c',
  'shaping.c',
  'survey.c',
  'tell.c',
)
