worlds = custom_target(
  input: 'worlds.idl',
  output: ['worlds_cudagen.c', 'worlds_cudagen.h'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'],
)
worlds_dep = declare_dependency(
  link_with: static_library('worlds', worlds, dependencies: runtime_dep),
  sources: worlds[1],
  dependencies: promise_harness,
)

columns = executable('columns', 'cases.cpp', 'properties.cpp', dependencies: worlds_dep)
foreach vector : ['portable', 'avx2', 'avx512']
  test('columns-' + vector, columns, suite: 'columns', timeout: 300,
    args: vector == 'avx512' ? [] : 'random_graphs*',
    env: ['CUDAGEN_DEVICE=host', 'CUDAGEN_VECTOR=' + vector])
endforeach

if have_nvcc
  object = custom_target(input: 'kernels.cu', output: 'kernels.o', depfile: 'kernels.d',
    depends: [worlds, promise_shapes],
    command: [nvcc_command, '--extended-lambda', '-I' + meson.current_source_dir() / '../runtime',
      '-I' + meson.current_build_dir() / '../runtime'],
  )
  test('gpu-columns', executable('column_kernels', object, dependencies: worlds_dep, link_language: 'cpp'),
    suite: ['columns', 'gpu'], is_parallel: false, env: 'CUDAGEN_DEVICE=cuda')
endif
