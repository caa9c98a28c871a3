support_args = ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())]
support_dep = declare_dependency(
  link_with: static_library(
    'support',
    files('blocks.c', 'jobs.c', 'scratch.c'),
    c_args: support_args,
    include_directories: '..',
    dependencies: [internal_dep, criterion],
  ),
  compile_args: support_args,
  include_directories: '..',
)
