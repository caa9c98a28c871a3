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

suites += {
  'examples': {
    'sources': files('../cli/command.c', 'test_c.c'),
    'c_args': examples_args,
    'link_depends': [examples, settle_command, shared_libsettle],
  },
}
