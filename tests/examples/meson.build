examples_folder = meson.project_source_root() / 'docs/examples'
examples = []
foreach name, dependencies : {
  'agent': [],
  'libuv': dependency('libuv', include_type: 'system'),
  'socket': [],
}
  examples += executable(
    name,
    examples_folder / name + '.c',
    c_args: strict_warnings,
    dependencies: [settle_dep, dependencies],
  )
endforeach

# These tests start several programs, so the command that their helpers launch is env.
examples_args = [
  '-DSETTLE_COMMAND="@0@"'.format(find_program('env').full_path()),
  '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
]
examples_sources = files('../cli/command.c', 'test_c.c')

# Python cannot load a sanitized library, whose runtime has to come first in the process.
if get_option('b_sanitize') == 'none'
  examples_args += '-DPYTHON="@0@"'.format(
    run_command('python3', '-c', 'import sys; print(sys.executable)', check: true).stdout().strip(),
  )
  examples_sources += files('test_python.c')
endif

suites += {
  'examples': {
    'sources': examples_sources,
    'c_args': examples_args,
    'link_depends': [examples, settle_command, shared_libsettle],
  },
}
