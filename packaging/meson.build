# How other builds find the installed library: pkg-config and CMake.
pkgconfig = import('pkgconfig')
description = 'Streams model answers into a transactional history'

if installs_shared
  pkgconfig.generate(
    shared_libsettle,
    description: description,
    libraries_private: library_dependencies,
  )
else
  pkgconfig.generate(static_libsettle, description: description, libraries: library_dependencies)
endif

# -lsettle would find the shared library, and CMake puts a path from pkg-config before the objects
# that need it. So the archive is installed under a second name.
if installs_static
  static_library('settle-static', kwargs: archive_contents, install: true)
  pkgconfig.generate(
    name: 'settle-static',
    description: description + ' (libsettle.a, with shared dependencies)',
    libraries: ['-L${libdir}', '-lsettle-static', library_dependencies],
  )
endif

modules = []
foreach needed : library_dependencies
  if needed.found() and needed.type_name() == 'pkgconfig'
    modules += needed.name()
  endif
endforeach

prefix = get_option('prefix')
facts = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'HAS_SHARED': installs_shared.to_int(),
  'HAS_STATIC': installs_static.to_int(),
  'INCLUDEDIR': prefix / get_option('includedir'),
  'LIBDIR': prefix / get_option('libdir'),
  'SHARED_FOLDER': prefix / get_option(is_windows ? 'bindir' : 'libdir'),
  'SHARED_FILE': fs.name(shared_libsettle.full_path()),
  'MODULES': ' '.join(modules),
  'SYSTEM_LIBRARIES': ' '.join(system_library_names),
}
foreach name : ['settle-config.cmake', 'settle-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: facts,
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake/settle',
  )
endforeach
