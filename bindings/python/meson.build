python = import('python').find_installation(pure: false)

python.extension_module(
  '_native',
  files('native/bell.c', 'native/convert.c', 'native/module.c', 'native/store.c', 'native/turn.c'),
  # Python's tables of slots hold functions as void pointers, which ISO C leaves undefined.
  c_args: [strict_warnings, cc.get_supported_arguments('-Wno-pedantic')],
  # Only the module's entry is exported, so nothing in it can clash with another extension's.
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  dependencies: [binding_dep, python.dependency(include_type: 'system')],
  limited_api: '3.11',
  subdir: 'settle',
  install: true,
)

install_subdir(
  'settle',
  install_dir: python.get_install_dir(),
  exclude_directories: '__pycache__',
  install_tag: 'python-runtime',
)
