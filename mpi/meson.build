mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
have_mpi = mpi_dep.found()
if not have_mpi
  subdir_done()
endif

# C++ programs then need only MPI's C library.
mpi_args = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
mpi_include = include_directories('include')
mpi_library = static_library('cudagen_mpi',
  'block.c', 'calls.c', 'message.c', 'party.c', 'pieces.c', 'signature.c',
  c_args: runtime_args,
  include_directories: [mpi_include, runtime_include, '../runtime'],
  dependencies: mpi_dep,
  install: true,
)
cudagen_mpi_dep = declare_dependency(
  link_with: mpi_library,
  compile_args: mpi_args,
  include_directories: mpi_include,
  dependencies: [runtime_dep, mpi_dep],
)
meson.override_dependency('cudagen_mpi', cudagen_mpi_dep)

install_headers('include/cudagen_mpi.h')
import('pkgconfig').generate(mpi_library,
  description: 'Messages of pointer-linked data between MPI ranks',
  requires: runtime_library,
  extra_cflags: mpi_args,
)

# For the tests, the example and the benchmark.
run_ranks = find_program('../tools/run-ranks')
