worlds = custom_target(
  input: 'worlds.idl',
  output: ['worlds_cudagen.c', 'worlds_cudagen.h'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'],
)
worlds_library = static_library('worlds', worlds, dependencies: runtime_dep)
worlds_dep = declare_dependency(link_with: worlds_library, sources: worlds[1], dependencies: promise_harness)

column_classes = custom_target(
  input: 'classes.idl',
  output: 'classes_cudagen.hpp',
  command: [cudagen, '--lang=c++', '-o', '@OUTDIR@', '@INPUT@'],
)

columns = executable('columns', 'cases.cpp', 'properties.cpp', column_classes, dependencies: worlds_dep)
foreach vector : ['portable', 'avx2', 'avx512']
  test('columns-' + vector, columns, suite: 'columns', timeout: 300,
    args: vector == 'avx512' ? [] : 'random_graphs*',
    env: ['CUDAGEN_DEVICE=host', 'CUDAGEN_VECTOR=' + vector])
endforeach

test('columns-refusals', transcript, args: [cudagen, files('refusals.txt')], suite: 'columns')

column_faults = executable('column_faults', 'faults.c', worlds[1],
  objects: failing_requests.extract_objects('injection.c'),
  include_directories: '../faults',
  link_with: worlds_library,
  dependencies: runtime_dep,
  link_args: wrapped,
)
test('columns-faults', column_faults, suite: 'columns', timeout: 120, env: 'CUDAGEN_DEVICE=host')

if have_nvcc
  object = custom_target(input: 'kernels.cu', output: 'kernels.o', depfile: 'kernels.d',
    depends: worlds,
    command: [nvcc_command, '--extended-lambda', '-I' + meson.current_source_dir() / '../runtime'],
  )
  test('gpu-columns', executable('column_kernels', object, dependencies: worlds_dep, link_language: 'cpp'),
    suite: ['columns', 'gpu'], is_parallel: false, env: 'CUDAGEN_DEVICE=cuda')
endif
