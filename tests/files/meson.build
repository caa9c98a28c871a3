suites += {
  'files': {
    'sources': files(
      '../cli/command.c',
      '../cli/socket.c',
      '../cli/traces.c',
      'recordings.c',
      'test_archives.c',
      'test_limits.c',
      'test_rows.c',
      'test_transcripts.c',
    ),
    'c_args': [
      '-DSETTLE_COMMAND="@0@"'.format(settle_command.full_path()),
      get_option('b_sanitize') == 'none' ? [] : '-DUNDER_SANITIZER',
    ],
    'link_depends': settle_command,
  },
}
