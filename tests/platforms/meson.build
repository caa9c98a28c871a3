# A cross build has only the unit tests, on a stand-in for Criterion.
criterion = declare_dependency(include_directories: '.')
suites = {}
subdir('../support')
subdir('../unit')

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
