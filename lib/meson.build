# Each folder adds to these. Vector sources are compiled twice: portably, and for AVX2 or NEON.
sources = []
vector_sources = []

subdir('base')
subdir('os')
subdir('sse')
subdir('eventstream')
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
library_dependencies = [yajl, pcre2, sqlite, sodium, zlib, system_llhttp, libpq]
library_dependencies += [dependency('iconv')] + system_libraries
if curl.found()
  library_dependencies += [curl, libuv]
endif
if libpq.found()
  library_args += '-DSETTLE_HAVE_POSTGRESQL'
endif

installs_shared = get_option('default_library') != 'static' and not is_inside_package
adds_archive = get_option('archive') and not meson.is_subproject()
installs_static = (get_option('default_library') != 'shared' or adds_archive) and not is_inside_package
export_args = installs_shared ? ['-DSETTLE_BUILDING_DLL'] : []

# GCC would zero each message and block with `rep stos`, which is slow to start.
memset_strategy = '-mmemset-strategy=unrolled_loop:512:noalign,libcall:-1:noalign'
tuning_args = cc.get_supported_arguments(memset_strategy)

variants = {'portable': [sources + vector_sources, []]}
avx2_args = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
if is_windows and cc.get_id() == 'gcc'
  # There GCC spills vectors to a stack that it has not aligned for them (its bug 54412).
  avx2_args += '-Wa,-muse-unaligned-vector-move'
endif
if host_machine.cpu_family() == 'aarch64' and host_machine.endian() == 'little'
  library_args += '-DSETTLE_HAVE_NEON'
  variants += {'neon': [vector_sources, ['-DVECTOR_NEON']]}
elif host_machine.cpu_family() == 'x86_64' and cc.has_multi_arguments(avx2_args)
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
    c_args: strict_warnings + library_args + export_args + tuning_args + variant[1],
    include_directories: [public_headers, private_headers],
    dependencies: [library_dependencies, llhttp_interface, xxhash_header],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach

# For tests and fuzzers, which reach inside.
internal_library = static_library('settle-internal', objects: objects, build_by_default: false)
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
  build_by_default: installs_shared,
  install: installs_shared,
)

# In an archive, hidden symbols still clash with a host's. So where objects are ELF, link them all
# into one, and make its hidden symbols local. That needs machine code, not LTO's, and no section
# groups: a linker keeps one copy of each, and could drop the one that local symbols point into.
archive_contents = {'objects': objects}
objcopy = find_program('objcopy', required: false)
if objcopy.found() and cc.get_define('__ELF__') != ''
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
    command: [objcopy, '--localize-hidden', '--remove-section=.group', '@INPUT@', '@OUTPUT@'],
  )
  archive_contents = {'sources': localized}
endif
static_libsettle = static_library(
  'settle',
  kwargs: archive_contents,
  dependencies: library_dependencies,
  pic: true,
  build_by_default: installs_static,
  install: installs_static,
)

settle_dep = declare_dependency(
  link_with: installs_shared ? shared_libsettle : static_libsettle,
  include_directories: public_headers,
)
meson.override_dependency('settle', settle_dep)
