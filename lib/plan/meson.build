sources += files(
  'answer.c',
  'body.c',
  'clip.c',
  'fit.c',
  'forms.c',
  'input.c',
  'names.c',
  'plan.c',
  'shaping.c',
  'survey.c',
  'tell.c',
)
