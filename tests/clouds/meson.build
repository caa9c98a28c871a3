suites += {
  'clouds': {
    'sources': files(
      '../cli/command.c',
      '../faults/oracle/binary.c',
      '../turn/replies.c',
      '../turn/rig.c',
      '../unit/reading.c',
      '../unit/talk.c',
      'access.c',
      'converse_reading.c',
      'converse_requests.c',
      'framing.c',
      'secrets.c',
      'serving.c',
      'turns.c',
    ),
    'include_directories': include_directories('../faults'),
    'c_args': '-DSETTLE_COMMAND="@0@"'.format(settle_command.full_path()),
    'link_depends': settle_command,
  },
}
