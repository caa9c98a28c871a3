# The checks that the fault tests and the fuzz targets share. No fuzzer is guided by their coverage.
oracle_args = strict_warnings + cc.get_supported_arguments('-fno-sanitize=fuzzer-no-link')
oracle_headers = include_directories('..')
oracle = static_library(
  'oracle',
  files(
    'answer.c',
    'binary.c',
    'budgets.c',
    'caller.c',
    'conversation.c',
    'describe.c',
    'dice.c',
    'exposure.c',
    'grudge.c',
    'host.c',
    'ledger.c',
    'promises.c',
    'reference.c',
    'reply.c',
    'require.c',
    'screen.c',
    'sendable.c',
    'standoff.c',
    'stickler.c',
    'story.c',
  ),
  c_args: oracle_args,
  include_directories: oracle_headers,
  dependencies: internal_dep,
)
oracle_dep = declare_dependency(link_with: oracle, include_directories: oracle_headers, dependencies: internal_dep)
