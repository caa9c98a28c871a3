# What both packages are built on. It holds libsettle statically.
binding_library = static_library(
  'binding',
  files(
    'config.c',
    'errors.c',
    'hooks.c',
    'input.c',
    'judge.c',
    'models.c',
    'operations.c',
    'reader.c',
    'store.c',
    'turn.c',
    'writer.c',
  ),
  c_args: strict_warnings,
  include_directories: public_headers,
  dependencies: yajl,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  build_by_default: false,
)

binding_dep = declare_dependency(
  link_with: [binding_library, static_libsettle],
  include_directories: [public_headers, include_directories('.')],
  dependencies: library_dependencies,
)
