node_api = get_option('node_api')
node_link_args = cc.get_supported_link_arguments(
  # Only the module's entry is exported, so nothing in it can clash with Node's own libraries.
  '-Wl,--exclude-libs,ALL',
  # Node unloads an addon when a worker ends, but the libraries under it do not expect that.
  '-Wl,-z,nodelete',
)

# On Windows a module cannot leave Node's functions undefined.
node_imports = []
if host_machine.system() == 'windows'
  node_imports = custom_target(
    output: 'libnode.a',
    command: [find_program('dlltool'), '-d', node_api / 'def/node_api.def', '-l', '@OUTPUT@'],
  )
endif

shared_module(
  'settle',
  files('addon/call.c', 'addon/handle.c', 'addon/module.c', 'addon/store.c', 'addon/turn.c'),
  node_imports,
  name_prefix: '',
  name_suffix: 'node',
  c_args: [strict_warnings, '-DNAPI_VERSION=8', '-isystem', node_api / 'include'],
  link_args: node_link_args,
  dependencies: binding_dep,
  gnu_symbol_visibility: 'hidden',
)
