tree_code = custom_target(input: 'tree.idl', output: ['tree_cudagen.c', 'tree_cudagen.h'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'])
process_test = {'env': {'CUDAGEN_DEVICE': 'host'}, 'suite': 'process', 'timeout': 120}
is_sanitized = get_option('b_sanitize') != 'none'

# Only the test of OMP_PROC_BIND sets that, so OpenMP does nothing in the others.
openmp_dep = dependency('openmp', required: false)
scenarios = executable('scenarios', 'scenarios.c', 'threads.c', 'work.c', tree_code,
  c_args: '-D_GNU_SOURCE',
  include_directories: '../../runtime',
  dependencies: [runtime_dep, openmp_dep],
)
# The sanitizers' own allocators hang after such a fork, and cannot live with the next two.
foreach name : ['main_thread_exits', 'small_threads', 'bound_caller', 'bound_process', 'quotas'] + (
    is_sanitized ? [] : ['fork_during_calls', 'exit_during_call', 'no_spare_stack', 'coroutine'])
  test(name, scenarios, args: name, workdir: meson.current_source_dir() / 'cgroups', kwargs: process_test)
endforeach
if openmp_dep.found() and cc.get_id() == 'gcc'
  test('bound_by_openmp', scenarios, args: 'already_bound',
    kwargs: process_test + {'env': {'CUDAGEN_DEVICE': 'host', 'OMP_PROC_BIND': 'true'}})
endif

plugins = {}
foreach name : ['static', 'maker', 'taker', 'stranger']
  plugins += {name: shared_module(name, 'plugin.c', 'work.c', tree_code,
    c_args: name == 'stranger' ? '-DWEIGHT=double' : [],
    dependencies: name == 'static' ? runtime_dep : shared_runtime_dep,
    gnu_symbol_visibility: 'hidden',
  )}
endforeach
loader = executable('loader', 'loader.c', 'threads.c', tree_code[1],
  c_args: '-D_GNU_SOURCE',
  include_directories: runtime_include,
  dependencies: [dependency('threads'), cc.find_library('dl')],
)
test('unloaded_plugin', loader, args: plugins['static'], kwargs: process_test)
sharing_plugins = [plugins['maker'], plugins['taker'], plugins['stranger']]
test('plugins_share_a_copy', loader, args: sharing_plugins, kwargs: process_test)

alias_target('process-tests', scenarios, loader, plugins['static'], sharing_plugins)
