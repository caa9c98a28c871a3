# replay-NAME runs a target's seeds and findings as a test. fuzz-NAME is built by ./run.
targets = {
  'sse': {'sources': ['sse.c']},
  'eventstream': {'sources': ['eventstream.c']},
  'json': {'sources': ['json.c']},
  'schema': {'sources': ['schema.c']},
  'capture': {'sources': ['capture.c']},
  'import': {'sources': ['import.c', 'render.c']},
  'turn': {'sources': ['turn.c']},
}
foreach dialect : ['anthropic', 'openai-chat', 'openai-responses', 'gemini', 'bedrock']
  targets += {
    dialect: {
      'sources': ['dialect.c', 'remix.c', 'render.c'],
      'c_args': ['-DDIALECT=SETTLE_DIALECT_' + dialect.underscorify().to_upper()],
    },
  }
endforeach

foreach name, target : targets
  checks = static_library(
    'target-' + name,
    'entry.c',
    target['sources'],
    c_args: oracle_args + target.get('c_args', []),
    dependencies: oracle_dep,
  )
  inputs = []
  foreach folder : ['seeds' / name, 'findings' / name]
    if fs.is_dir(folder)
      inputs += meson.current_source_dir() / folder
    endif
  endforeach
  test(
    'replay-' + name,
    executable('replay-' + name, 'replay.c', link_with: checks, dependencies: oracle_dep),
    args: inputs,
    suite: 'replay',
    timeout: 300,
  )
  if '-fsanitize=fuzzer-no-link' in get_option('c_args')
    executable(
      'fuzz-' + name,
      link_whole: checks,
      link_args: '-fsanitize=fuzzer',
      dependencies: oracle_dep,
    )
  endif
endforeach
