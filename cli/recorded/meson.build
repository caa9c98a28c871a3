command_dependencies += [
  dependency('yaml-0.1', version: '>=0.2', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
]
