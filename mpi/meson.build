# MPI's compiler wrapper says which MPI to use. Meson's own `mpi` dependency cannot find MPICH, and
# passes on flags that nvcc rejects.
mpicc_name = get_option('mpicc')
if mpicc_name == ''
  mpicc_name = run_command('sh', '-c', 'printf %s "${MPICC:-mpicc}"', check: true).stdout()
endif
mpicc = find_program(mpicc_name, required: get_option('mpi'))
have_mpi = false
if not mpicc.found()
  subdir_done()
endif

# With the first two, C++ programs need only MPI's C library. A wrapper of another MPI overrides
# -isystem with its own -I, and cudagen_mpi_build.h then refuses it.
mpi_cflags = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
mpi_libs = []
mpi_run_path = []
foreach flag : run_command(mpicc, '-show', check: false).stdout().replace('"', '').split()
  if flag.startswith('-I') and flag != '-I/usr/include'
    mpi_cflags += ['-isystem', flag.substring(2)]
  elif flag.startswith('-l') or flag.startswith('-L')
    mpi_libs += flag
    mpi_run_path += flag.startswith('-L') and not flag.startswith('-L/usr/lib/') ? flag.substring(2) : []
  endif
endforeach
mpi_dep = declare_dependency(compile_args: mpi_cflags, link_args: mpi_libs)
mpi_probe = {'prefix': '#include <mpi.h>', 'dependencies': mpi_dep}
have_mpi = cc.has_function('MPI_Ibcast', kwargs: mpi_probe)
if not have_mpi
  assert(not get_option('mpi').enabled(), mpicc.full_path() + ' -show gives no flags for MPI 3.0 or later')
  subdir_done()
endif

is_open_mpi = cc.get_define('OPEN_MPI', kwargs: mpi_probe) != ''
is_mpich = cc.get_define('MPICH_NAME', kwargs: mpi_probe) != ''
mpi_name = is_open_mpi ? 'Open MPI' : 'another MPI than Open MPI or MPICH'
mpi_name = is_mpich ? 'MPICH' : mpi_name
configure_file(input: 'cudagen_mpi_build.h.in', output: 'cudagen_mpi_build.h',
  configuration: {'name': mpi_name, 'is_open_mpi': is_open_mpi.to_int(), 'is_mpich': is_mpich.to_int()},
  install_dir: get_option('includedir'),
)
install_headers('include/cudagen_mpi.h')

mpi_include = include_directories('include', '.')
mpi_library = static_library('cudagen_mpi',
  'block.c', 'calls.c', 'inbox.c', 'message.c', 'party.c', 'pieces.c', 'relocation.c', 'signature.c',
  c_args: runtime_args,
  include_directories: [mpi_include, runtime_include, '../runtime'],
  dependencies: mpi_dep,
  kwargs: static_library_settings,
)
shared_mpi_library = shared_library('cudagen_mpi',
  link_whole: mpi_library,
  dependencies: [shared_runtime_dep, mpi_dep],
  build_rpath: ':'.join(mpi_run_path),
  install_rpath: ':'.join((is_system_prefix ? [] : ['$ORIGIN']) + mpi_run_path),
  kwargs: shared_library_settings,
)

mpi_link_args = mpi_run_path.length() > 0 ? ['-Wl,-rpath,' + ':'.join(mpi_run_path)] : []
cudagen_mpi_dep = declare_dependency(link_with: mpi_library, link_args: mpi_link_args,
  include_directories: mpi_include, dependencies: [runtime_dep, mpi_dep])
shared_mpi_dep = declare_dependency(link_with: shared_mpi_library, link_args: mpi_link_args,
  include_directories: mpi_include, dependencies: [shared_runtime_dep, mpi_dep])
meson.override_dependency('cudagen_mpi', cudagen_mpi_dep, static: true)
meson.override_dependency('cudagen_mpi', shared_mpi_dep, static: false)

# For the tests, the example and the benchmark.
run_ranks = find_program('../tools/run-ranks')
