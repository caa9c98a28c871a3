# The fuzzers use these too.
recorded_sources = files(
  'archive.c',
  'bytes.c',
  'calls.c',
  'curl_log.c',
  'event_lines.c',
  'exchange.c',
  'form.c',
  'heads.c',
  'recording.c',
  'row.c',
  'secrets.c',
  'source.c',
  'tree.c',
  'tree_json.c',
  'tree_yaml.c',
  'unpack.c',
)
recorded_dependencies = [
  dependency('yaml-0.1', kwargs: wanted['yaml-0.1']),
  sodium,
  yajl,
  zlib,
]
command_sources += recorded_sources + files('file.c')
command_dependencies += recorded_dependencies
