# The programs that tests/bench/run drives. Only the target `bench` builds them.
bench_support = static_library(
  'bench-support',
  ['programs/measure.c', 'programs/offline.c'],
  c_args: strict_warnings,
  include_directories: public_headers,
  build_by_default: false,
)

bench_sources = {
  'calls': [['programs/calls.c', 'programs/calls_history.c'], []],
  'command': ['programs/command.c', []],
  'commits': [['programs/commits.c', 'peers/libpq.c'], [libpq, dependency('threads')]],
  'fill': ['programs/fill.c', []],
  'group': ['programs/group.c', [dependency('threads')]],
  'later': ['programs/later.c', []],
  'read': ['programs/read.c', []],
  'request': ['programs/request.c', []],
  'rows': ['peers/sqlite.c', [sqlite]],
  'schema': ['programs/schema.c', []],
  'streams': ['programs/streams.c', [curl]],
  'turns': ['programs/turns.c', []],
}

bench_programs = []
foreach name, program : bench_sources
  is_possible = true
  foreach needed : program[1]
    is_possible = is_possible and needed.found()
  endforeach
  if is_possible
    bench_programs += executable(
      'bench-' + name,
      program[0],
      c_args: strict_warnings,
      dependencies: [settle_dep, program[1]],
      link_with: bench_support,
      build_by_default: false,
    )
  endif
endforeach

if add_languages('cpp', required: false, native: false)
  simdjson = meson.get_compiler('cpp').find_library('simdjson', required: false)
  if simdjson.found()
    bench_programs += executable(
      'bench-simdjson',
      'peers/simdjson.cpp',
      cpp_args: '-march=native',
      override_options: 'cpp_std=c++17',
      dependencies: [settle_dep, simdjson],
      link_with: bench_support,
      build_by_default: false,
    )
  endif
endif

alias_target('bench', bench_programs, settle_command)
