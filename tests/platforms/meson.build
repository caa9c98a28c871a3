test(
  'unit',
  executable(
    'test-unit',
    'runner.c',
    suites['unit']['sources'],
    dependencies: [support_dep, internal_dep, criterion],
  ),
  timeout: 600,
)
