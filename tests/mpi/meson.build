if not have_mpi or not have_cpp
  alias_target('mpi-tests', cudagen)
  subdir_done()
endif

mpi_test_sources = ['classes.cpp', 'deliveries.c', 'failures.c', 'main.c', 'threads.c']
foreach name : ['parts', 'shapes']
  mpi_test_sources += custom_target(
    input: name + '.idl',
    output: [name + '_cudagen.c', name + '_cudagen.h', name + '_cudagen_mpi.h'],
    depend_files: 'parts.idl',
    command: [cudagen, '--mpi', '-o', '@OUTDIR@', '@INPUT@'],
  )
endforeach
mpi_test_sources += custom_target(
  input: 'classes.idl',
  output: ['classes_cudagen.hpp', 'classes_cudagen_mpi.hpp'],
  command: [cudagen, '--mpi', '--lang=c++', '-o', '@OUTDIR@', '@INPUT@'],
)
messages = executable('messages', mpi_test_sources,
  c_args: '-D_GNU_SOURCE',
  dependencies: cudagen_mpi_dep,
  link_args: ['-Wl,--wrap=mmap64', '-Wl,--wrap=aligned_alloc'],
)

mpi_test = {'env': {'CUDAGEN_DEVICE': 'host'}, 'suite': 'mpi', 'timeout': 300}
foreach ranks : ['2', '4']
  test('messages on @0@ ranks'.format(ranks), run_ranks, args: [ranks, messages], kwargs: mpi_test)
endforeach

builds_environment = environment()
builds_environment.prepend('PKG_CONFIG_PATH', uninstalled_pkgconfig_folder)
test('different builds', find_program('builds.sh'),
  args: [
    cudagen, run_ranks.full_path(), cc.cmd_array()[-1], meson.get_compiler('cpp').cmd_array()[-1],
    get_option('b_sanitize') != 'none' ? '-fsanitize=' + get_option('b_sanitize') : [],
  ],
  depends: [mpi_library, runtime_library],
  env: builds_environment,
  suite: 'mpi',
  timeout: 300,
)

alias_target('mpi-tests', messages)
