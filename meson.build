project(
  'settle',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=release', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments('-D_GNU_SOURCE', language: 'c')
strict_warnings = cc.get_supported_arguments(
  '-Wpedantic',
  '-Wconversion',
  '-Wshadow',
  '-Wcast-qual',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
)

yajl = dependency('yajl', version: '>=2.1', include_type: 'system')
pcre2 = dependency('libpcre2-8', version: '>=10.34', include_type: 'system')
sqlite = dependency('sqlite3', version: '>=3.35')
xxhash = dependency('libxxhash', version: '>=0.8', include_type: 'system')
sodium = dependency('libsodium', version: '>=1.0.18', include_type: 'system')
curl = dependency('libcurl', version: '>=7.88', required: get_option('curl'))
libuv = dependency('', required: false)
if curl.found() or get_option('command')
  libuv = dependency('libuv', version: '>=1.44', include_type: 'system')
endif
libpq = dependency('libpq', version: '>=14', required: get_option('postgresql'), include_type: 'system')

# Debian 12 has no llhttp library, but its node-llhttp package has the sources.
system_llhttp = dependency('libllhttp', required: false)
llhttp = system_llhttp
llhttp_objects = []
if not llhttp.found()
  llhttp_sources = '/usr/share/llhttp'
  if not fs.is_file(llhttp_sources / 'llhttp.c')
    error('llhttp is missing: install libllhttp-dev, or on Debian 12 node-llhttp')
  endif
  llhttp_headers = include_directories('/usr/share/include/llhttp', is_system: true)
  llhttp_library = static_library(
    'llhttp',
    [llhttp_sources / 'api.c', llhttp_sources / 'http.c', llhttp_sources / 'llhttp.c'],
    include_directories: llhttp_headers,
    c_args: '-w',
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
  llhttp_objects = llhttp_library.extract_all_objects(recursive: false)
  llhttp = declare_dependency(link_with: llhttp_library, include_directories: llhttp_headers)
endif

public_headers = include_directories('include')
install_subdir('include/settle', install_dir: get_option('includedir'))

subdir('lib')
if get_option('command')
  subdir('cli')
endif

tests_option = get_option('tests').require(
  get_option('command') and curl.found() and not meson.is_subproject(),
  error_message: 'the tests need the command and libcurl, and are not built in a subproject',
)
criterion = dependency('criterion', required: tests_option, include_type: 'system')
if criterion.found()
  subdir('tests')
  subdir('tests/bench')
  subdir('fuzz')
endif
