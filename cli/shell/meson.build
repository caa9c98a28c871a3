command_sources += files('flags.c', 'input.c', 'print.c', 'store.c', 'text.c')

if is_windows
  command_sources += files('system_windows.c')
  command_sources += import('windows').compile_resources(
    'windows.rc',
    depend_files: 'windows.manifest',
  )
else
  command_sources += files('system_posix.c')
endif
