sources += files(
  'canonical.c',
  'compile.c',
  'decimal.c',
  'ecma.c',
  'explain.c',
  'judge.c',
  'keywords.c',
  'lexicon.c',
  'pattern.c',
  'refs.c',
  'schema.c',
)
