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
  # The only C here is generated, and the README's command compiles that without optimization.
  c_args: '-O0',
  dependencies: [runtime_dep, cudart_dep, dependency('threads')],
)

test('bench', find_program('smoke-test'), args: bench, suite: 'bench', timeout: 120)

column_kernels = custom_target(input: 'columns/kernels.cu', output: 'column_kernels.o',
  depends: shapes, kwargs: nvcc_object)
bench_columns = executable('cudagen-bench-columns', 'columns/by_hand.cpp', 'columns/main.cpp',
  shapes[1], column_kernels,
  objects: bench.extract_objects('device.cpp', 'pool.cpp', 'report.cpp', shapes[0]),
  dependencies: [runtime_dep, cudart_dep, dependency('threads')],
)
test('bench of columns', bench_columns, args: ['0.002', '3'], env: 'CUDAGEN_DEVICE=host',
  suite: ['bench', 'columns'], timeout: 120)

bench_containers = executable('cudagen-bench-containers', 'containers/main.cpp',
  custom_target(input: 'containers/twins.idl', output: ['twins_cudagen.c', 'twins_cudagen.h'],
    command: [cudagen, '-o', '@OUTDIR@', '@INPUT@']),
  custom_target(input: 'containers/owners.idl', output: 'owners_cudagen.hpp',
    command: [cudagen, '--lang=c++', '-o', '@OUTDIR@', '@INPUT@']),
  dependencies: runtime_dep,
)
test('bench of containers', bench_containers, args: ['0.002', '1'], env: 'CUDAGEN_DEVICE=host',
  suite: 'bench', timeout: 120)

growth = custom_target(
  input: 'growth/growth.idl',
  output: ['growth_cudagen.c', 'growth_cudagen.h'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'],
)
growth_kernels = custom_target(input: 'growth/kernels.cu', output: 'growth_kernels.o',
  depends: growth, kwargs: nvcc_object)
bench_growth = executable('cudagen-bench-growth', 'growth/main.cpp', growth, growth_kernels,
  objects: bench.extract_objects('device.cpp', 'report.cpp'),
  dependencies: [runtime_dep, cudart_dep, dependency('threads')],
)
test('bench of growth', bench_growth, args: ['5000', '1'], env: 'CUDAGEN_DEVICE=host', suite: 'bench')

if have_mpi
  bench_mpi = executable('cudagen-bench-mpi', 'mpi.cpp', 'report.cpp', shapes, piecewise,
    dependencies: cudagen_mpi_dep,
  )
  test('bench on 2 ranks', run_ranks, args: ['2', bench_mpi, '0.002', '1'], suite: 'mpi', timeout: 120)
endif
