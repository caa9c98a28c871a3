# Each folder adds its suites: a name, with the sources and any further arguments of an executable.
suites = {}

subdir('support')
subdir('unit')
subdir('history')
subdir('turn')
subdir('faults')
subdir('cli')
subdir('examples')

foreach name, suite : suites
  test(
    name,
    executable('test-' + name, kwargs: suite, dependencies: [support_dep, internal_dep, criterion]),
    args: '--verbose=3',
    timeout: 600,
  )
endforeach
