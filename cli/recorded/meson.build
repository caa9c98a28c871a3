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

# The fuzzers use this too.
recorded_dep = declare_dependency(
  link_with: static_library(
    'recorded',
    recorded_sources,
    c_args: strict_warnings,
    include_directories: [command_headers, public_headers],
    dependencies: recorded_dependencies,
    link_with: shell_library,
  ),
  include_directories: command_headers,
  dependencies: recorded_dependencies,
)
command_sources += files('file.c')
command_dependencies += recorded_dep
