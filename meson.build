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
is_windows = host_machine.system() == 'windows'
builds_python = get_option('python')
builds_node = get_option('node_api') != ''
# A package for another language holds the archive inside it, and installs neither library.
is_inside_package = builds_python or builds_node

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

# Each is a version, and the packages of Debian and of Homebrew that have it.
wanted = {}
foreach name, row : {
  'yajl': ['2.1', 'libyajl-dev', 'yajl'],
  'libpcre2-8': ['10.34', 'libpcre2-dev', 'pcre2'],
  'sqlite3': ['3.35', 'libsqlite3-dev', 'sqlite'],
  'libxxhash': ['0.8', 'libxxhash-dev', 'xxhash'],
  'libsodium': ['1.0.18', 'libsodium-dev', 'libsodium'],
  'libcurl': ['7.88', 'libcurl4-openssl-dev', 'curl'],
  'libuv': ['1.44', 'libuv1-dev', 'libuv'],
  'libpq': ['14', 'libpq-dev', 'libpq'],
  'yaml-0.1': ['0.2', 'libyaml-dev', 'libyaml'],
  'zlib': ['1.2', 'zlib1g-dev', 'zlib'],
}
  advice = '@0@ @1@ or later is missing: it is @2@ in Debian, and @3@ in Homebrew'
  wanted += {
    name: {
      'version': '>=' + row[0],
      'include_type': 'system',
      'not_found_message': advice.format(name, row[0], row[1], row[2]),
    },
  }
endforeach

yajl = dependency('yajl', kwargs: wanted['yajl'])
pcre2 = dependency('libpcre2-8', kwargs: wanted['libpcre2-8'])
sqlite = dependency('sqlite3', kwargs: wanted['sqlite3'])
xxhash = dependency('libxxhash', kwargs: wanted['libxxhash'])
sodium = dependency('libsodium', kwargs: wanted['libsodium'])
zlib = dependency('zlib', kwargs: wanted['zlib'])

# Meson would print the advice even for a feature that is turned off.
absent = dependency('', required: false)
curl = absent
if get_option('curl').allowed()
  curl = dependency('libcurl', kwargs: wanted['libcurl'], required: get_option('curl'))
endif
libpq = absent
if get_option('postgresql').allowed()
  libpq = dependency('libpq', kwargs: wanted['libpq'], required: get_option('postgresql'))
endif
libuv = absent
if curl.found() or get_option('command')
  libuv = dependency('libuv', kwargs: wanted['libuv'])
endif

# yajl's headers include each other as <yajl/...>, but its flags name only their own folder.
yajl_folder = yajl.get_variable(pkgconfig: 'includedir', default_value: '')
if fs.name(yajl_folder) == 'yajl'
  add_project_arguments('-idirafter' + fs.parent(yajl_folder), language: 'c')
endif

system_library_names = is_windows ? ['bcrypt', 'ws2_32'] : []
system_libraries = [dependency('threads')]
foreach name : system_library_names
  system_libraries += cc.find_library(name)
endforeach

# Debian 12 has no llhttp library, but its node-llhttp package has the sources. An addon needs a
# copy of its own, or it would get the one that Node exports, of another version.
llhttp_sources = '/usr/share/llhttp'
has_llhttp_sources = fs.is_file(llhttp_sources / 'llhttp.c')
system_llhttp = absent
if not builds_node
  system_llhttp = dependency('libllhttp', required: false)
elif not has_llhttp_sources
  system_llhttp = dependency('libllhttp', required: false, static: true)
endif
llhttp = system_llhttp
llhttp_objects = []
if not llhttp.found()
  if not has_llhttp_sources
    error('llhttp is missing: it is libllhttp-dev or node-llhttp in Debian, and llhttp in Homebrew')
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
if is_inside_package
  subdir('bindings/common')
else
  subdir('packaging')
endif
if builds_python
  subdir('bindings/python')
endif
if builds_node
  subdir('bindings/node')
endif
if get_option('command')
  subdir('cli')
endif

tests_option = get_option('tests').require(
  get_option('command') and curl.found() and not meson.is_subproject(),
  error_message: 'the tests need the command and libcurl, and are not built in a subproject',
)
if meson.is_cross_build() and tests_option.enabled()
  # A cross build has only the unit tests, on a stand-in for Criterion.
  criterion = declare_dependency(include_directories: 'tests/platforms')
  suites = {}
  subdir('tests/support')
  subdir('tests/unit')
  subdir('tests/platforms')
else
  criterion = dependency('criterion', required: tests_option, include_type: 'system')
  if criterion.found()
    subdir('tests')
    subdir('tests/bench')
    subdir('fuzz')
  endif
endif
