# Each folder adds to these.
command_sources = files('main.c')
command_dependencies = [llhttp, libuv, system_libraries]

command_headers = include_directories('.')

subdir('shell')
subdir('commands')
subdir('live')
subdir('recorded')
subdir('report')
subdir('serve')
subdir('turn')

# Only under /usr is the loader sure to find the installed library by itself.
library_path = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

settle_command = executable(
  'settle',
  command_sources,
  c_args: strict_warnings,
  dependencies: [command_dependencies, settle_dep],
  install: true,
  install_rpath: library_path,
)

install_man('../docs/man/settle.1')
