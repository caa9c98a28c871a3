suites += {
  'cli': {
    'sources': files(
      'command.c',
      'socket.c',
      'test_attachments.c',
      'test_conversations.c',
      'test_events.c',
      'test_guards.c',
      'test_interrupt.c',
      'test_losses.c',
      'test_metadata.c',
      'test_replay.c',
      'test_send.c',
      'test_serve.c',
      'test_settings.c',
      'test_terminal.c',
      'test_usage.c',
      'traces.c',
    ),
    'c_args': '-DSETTLE_COMMAND="@0@"'.format(settle_command.full_path()),
    'link_depends': settle_command,
  },
}

test('manual', find_program('../../docs/man/generate'), args: ['--check', settle_command])
