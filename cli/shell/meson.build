command_sources += files('flags.c', 'input.c', 'store.c')

if is_windows
  command_sources += import('windows').compile_resources(
    'windows.rc',
    depend_files: 'windows.manifest',
  )
endif

# The reader of recordings needs these, and the fuzzers link that without the command.
shell_library = static_library(
  'shell',
  files('print.c', is_windows ? 'system_windows.c' : 'system_posix.c', 'text.c'),
  c_args: strict_warnings,
  include_directories: [command_headers, public_headers],
  dependencies: [libuv, system_libraries],
)
