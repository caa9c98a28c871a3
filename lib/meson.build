# Each folder adds to these. Vector sources are compiled twice: portably, and for AVX2.
sources = []
vector_sources = []

subdir('base')
subdir('sse')
subdir('json')
subdir('message')
subdir('recovery')
subdir('dialect')
subdir('stream')
subdir('capture')
subdir('history')
subdir('compact')
subdir('turn')
subdir('client')

private_headers = include_directories('.')
library_args = ['-DSETTLE_VERSION="@0@"'.format(meson.project_version())]
library_dependencies = [yajl, sqlite, system_llhttp, curl, libpq]
if libpq.found()
  library_args += '-DSETTLE_HAVE_POSTGRESQL'
endif

variants = {'portable': [sources + vector_sources, []]}
avx2_args = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
if host_machine.cpu_family() == 'x86_64' and cc.has_multi_arguments(avx2_args)
  library_args += '-DSETTLE_HAVE_AVX2'
  variants += {'avx2': [vector_sources, avx2_args + '-DVECTOR_AVX2']}
endif

objects = [llhttp_objects]
llhttp_interface = llhttp.partial_dependency(compile_args: true, includes: true)
foreach name, variant : variants
  objects += static_library(
    name,
    variant[0],
    c_args: strict_warnings + library_args + variant[1],
    include_directories: [public_headers, private_headers],
    dependencies: [library_dependencies, llhttp_interface],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

# For tests and fuzzers, which reach inside.
internal_library = static_library('settle-internal', objects: objects)
internal_dep = declare_dependency(
  link_with: internal_library,
  compile_args: library_args,
  include_directories: [public_headers, private_headers],
  dependencies: library_dependencies,
)

shared_libsettle = shared_library(
  'settle',
  objects: objects,
  dependencies: library_dependencies,
  version: meson.project_version(),
  install: true,
)
settle_dep = declare_dependency(link_with: shared_libsettle, include_directories: public_headers)
