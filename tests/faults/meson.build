subdir('oracle')

suites += {
  'promises': {'sources': files('promises.c'), 'link_with': oracle, 'include_directories': oracle_headers},
  'memory': {
    'sources': files('memory_asking.c', 'memory_history.c', 'memory_readers.c', 'memory_review.c', 'memory_schema.c', 'memory_tools.c', 'memory_turns.c', 'seeds.c', 'starve.c'),
    'link_with': oracle,
    'include_directories': oracle_headers,
    'link_args': '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=realpath,--wrap=free',
  },
  'limits': {
    'sources': files('limits.c'),
    'c_args': get_option('b_sanitize') == 'none' ? [] : '-DUNDER_SANITIZER',
  },
}
