# Each folder adds its suites: a name, with the sources and any further arguments of an executable.
suites = {}

subdir('support')
test_dependencies = [support_dep, internal_dep, criterion]

subdir('unit')
subdir('history')
subdir('turn')
subdir('events')
subdir('neutral')
subdir('client')
subdir('clouds')
subdir('faults')
subdir('cli')
subdir('files')
subdir('examples')
subdir('acceptance')

suite_dependencies = test_dependencies
if get_option('b_sanitize') != 'none'
  suite_dependencies += declare_dependency(
    sources: files('sanitizers.c'),
    compile_args: get_option('b_sanitize') == 'thread' ? '-DUNDER_THREAD_SANITIZER' : [],
  )
endif

foreach name, suite : suites
  test(
    name,
    executable('test-' + name, kwargs: suite, dependencies: suite_dependencies),
    env: {'UBSAN_OPTIONS': 'halt_on_error=1:abort_on_error=1:print_stacktrace=1'},
    timeout: 600,
  )
endforeach
