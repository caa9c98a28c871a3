# replay-NAME runs a target's seeds and findings as a test. fuzz-NAME is built by ./run.
executable('split', 'split.c', c_args: oracle_args, dependencies: [recorded_dep, oracle_dep])

targets = {
  'sse': {'sources': ['sse.c']},
  'eventstream': {'sources': ['eventstream.c']},
  'json': {'sources': ['json.c']},
  'schema': {'sources': ['schema.c']},
  'capture': {'sources': ['capture.c']},
  'recording': {'sources': ['recording.c'], 'dependencies': [recorded_dep]},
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
  needed = target.get('dependencies', []) + [oracle_dep]
  checks = static_library(
    'target-' + name,
    'entry.c',
    target['sources'],
    c_args: oracle_args + target.get('c_args', []),
    dependencies: needed,
  )
  inputs = []
  foreach folder : ['seeds' / name, 'findings' / name]
    if fs.is_dir(folder)
      inputs += meson.current_source_dir() / folder
    endif
  endforeach
  test(
    'replay-' + name,
    executable('replay-' + name, 'replay.c', link_with: checks, dependencies: needed),
    args: inputs,
    suite: 'replay',
    timeout: 300,
  )
  if '-fsanitize=fuzzer-no-link' in get_option('c_args')
    executable(
      'fuzz-' + name,
      link_whole: checks,
      link_args: '-fsanitize=fuzzer',
      dependencies: needed,
    )
  endif
endforeach
