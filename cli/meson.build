command_sources = files(
  'commands/compact.c',
  'commands/delete.c',
  'commands/export.c',
  'commands/fork.c',
  'commands/import.c',
  'commands/list.c',
  'commands/log.c',
  'commands/replay.c',
  'commands/result.c',
  'commands/send.c',
  'commands/serve.c',
  'live/loop.c',
  'live/prose.c',
  'live/screen.c',
  'live/view.c',
  'main.c',
  'report/blocks.c',
  'report/describe.c',
  'report/encode.c',
  'report/json.c',
  'report/outcome.c',
  'serve/connection.c',
  'serve/request.c',
  'serve/response.c',
  'serve/script.c',
  'serve/server.c',
  'serve/trace.c',
  'shell/flags.c',
  'shell/input.c',
  'shell/print.c',
  'shell/store.c',
  'shell/text.c',
  'turn/limits.c',
  'turn/models.c',
  'turn/plan.c',
  'turn/recorder.c',
  'turn/results.c',
  'turn/runner.c',
)

# Only under /usr is the loader sure to find the installed library by itself.
library_path = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

settle_command = executable(
  'settle',
  command_sources,
  c_args: strict_warnings,
  dependencies: [settle_dep, llhttp],
  install: true,
  install_rpath: library_path,
)

install_man('../docs/man/settle.1')
