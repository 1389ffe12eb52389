if not have_nvcc
  subdir_done()
endif

shapes = custom_target(
  input: 'shapes/shapes.idl',
  output: ['shapes_cudagen.c', 'shapes_cudagen.h', 'shapes_cudagen_mpi.h'],
  command: [cudagen, '--mpi', '-o', '@OUTDIR@', '@INPUT@'],
)
piecewise = custom_target(
  input: 'shapes/piecewise.idl',
  output: 'piecewise_cudagen.hpp',
  command: [cudagen, '--lang=c++', '-o', '@OUTDIR@', '@INPUT@'],
)
visit = custom_target(input: 'visit.cu', output: 'visit.o', depends: [shapes, piecewise], kwargs: nvcc_object)

bench = executable('cudagen-bench',
  'device.cpp', 'main.cpp', 'pool.cpp', 'report.cpp', 'sections.cpp', 'trial.cpp', 'workload.cpp',
  shapes, piecewise, visit,
  dependencies: [runtime_dep, cudart_dep, dependency('threads')],
)

test('bench', find_program('smoke-test'), args: bench, suite: 'bench', timeout: 120)

if have_mpi
  bench_mpi = executable('cudagen-bench-mpi', 'mpi.cpp', 'report.cpp', shapes, piecewise,
    dependencies: cudagen_mpi_dep,
  )
  test('bench on 2 ranks', run_ranks, args: ['2', bench_mpi, '0.002', '1'], suite: 'mpi', timeout: 120)
endif
