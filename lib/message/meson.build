sources += files(
  'access.c',
  'argument.c',
  'chain.c',
  'draft.c',
  'draft_outcome.c',
  'extras.c',
  'limits.c',
  'message.c',
  'seal.c',
  'setup.c',
  'validate.c',
)
