# The trials compile these against an installed library. They are here for the compilers' warnings
# and for clang-tidy, and like the trials they need glibc.
if cc.has_header_symbol('dlfcn.h', 'dlmopen', args: '-D_GNU_SOURCE')
  static_library(
    'trial-programs',
    ['trials/programs/client_host.c', 'trials/programs/slow_sync.c', 'trials/programs/store_host.c'],
    c_args: strict_warnings,
    include_directories: public_headers,
  )
endif
