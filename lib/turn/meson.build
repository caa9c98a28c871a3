sources += files(
  'asked.c',
  'attempts.c',
  'course.c',
  'exchange.c',
  'export.c',
  'input.c',
  'outcome.c',
  'pending.c',
  'pieces.c',
  'shrinker.c',
  'turn.c',
)
