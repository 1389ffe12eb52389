if not have_nvcc
  subdir_done()
endif

shapes = custom_target(
  input: 'shapes/shapes.idl',
  output: ['shapes_cudagen.c', 'shapes_cudagen.h'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'],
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
