# Each folder adds to these. Vector sources are compiled twice: portably, and for AVX2.
sources = []
vector_sources = []

subdir('base')
subdir('os')
subdir('sse')
subdir('json')
subdir('schema')
subdir('message')
subdir('recovery')
subdir('endpoint')
subdir('classify')
subdir('plan')
subdir('dialect')
subdir('import')
subdir('stream')
subdir('capture')
subdir('history')
subdir('compact')
subdir('check')
subdir('config')
subdir('turn')
subdir('neutral')
subdir('client')

private_headers = include_directories('.')
library_args = ['-DSETTLE_VERSION="@0@"'.format(meson.project_version())]
library_dependencies = [yajl, pcre2, sqlite, sodium, system_llhttp, libpq]
library_dependencies += [dependency('iconv'), dependency('threads')]
if curl.found()
  library_dependencies += [curl, libuv]
endif
if libpq.found()
  library_args += '-DSETTLE_HAVE_POSTGRESQL'
endif

# GCC would zero each message and block with `rep stos`, which is slow to start.
memset_strategy = '-mmemset-strategy=unrolled_loop:512:noalign,libcall:-1:noalign'
tuning_args = cc.get_supported_arguments(memset_strategy)

variants = {'portable': [sources + vector_sources, []]}
avx2_args = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
if host_machine.cpu_family() == 'x86_64' and cc.has_multi_arguments(avx2_args)
  library_args += '-DSETTLE_HAVE_AVX2'
  # GCC 12 builds each vector constant from a register, inside the loops, unless told not to.
  avx2_args += cc.get_supported_arguments('-mtune-ctrl=^inter_unit_moves_to_vec')
  variants += {'avx2': [vector_sources, avx2_args + '-DVECTOR_AVX2']}
endif

objects = [llhttp_objects]
llhttp_interface = llhttp.partial_dependency(compile_args: true, includes: true)
# Only xxHash's header is used, so that it is compiled for each variant.
xxhash_header = xxhash.partial_dependency(compile_args: true, includes: true)
foreach name, variant : variants
  objects += static_library(
    name,
    variant[0],
    c_args: strict_warnings + library_args + tuning_args + variant[1],
    include_directories: [public_headers, private_headers],
    dependencies: [library_dependencies, llhttp_interface, xxhash_header],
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

# In an archive, hidden symbols still clash with a host's. So link all objects into one, and make
# its hidden symbols local. That needs machine code, not LTO's, and no section groups: a linker
# keeps one copy of each group, and could drop the one that the local symbols point into.
prelink_args = ['-r', '-nostdlib', cc.get_supported_link_arguments('-flinker-output=nolto-rel')]
if get_option('b_lto')
  prelink_args += '-flto'
endif
prelinked = custom_target(
  input: internal_library,
  output: 'prelinked.o',
  command: [
    cc.cmd_array(),
    prelink_args,
    ['-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive', '-o', '@OUTPUT@'],
  ],
)
localized = custom_target(
  input: prelinked,
  output: 'settle.o',
  command: [
    find_program('objcopy'),
    ['--localize-hidden', '--remove-section=.group', '@INPUT@', '@OUTPUT@'],
  ],
)
static_libsettle = static_library(
  'settle',
  localized,
  dependencies: library_dependencies,
  pic: true,
  install: true,
)

settle_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? static_libsettle : shared_libsettle,
  include_directories: public_headers,
)
meson.override_dependency('settle', settle_dep)

pkgconfig = import('pkgconfig')
description = 'Streams model answers into a transactional history'
pkgconfig.generate(
  shared_libsettle,
  description: description,
  libraries_private: library_dependencies,
)
pkgconfig.generate(
  name: 'settle-static',
  description: description + ' (libsettle.a, with shared dependencies)',
  libraries: ['${libdir}/libsettle.a', library_dependencies],
)
