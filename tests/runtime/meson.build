promise_shapes = custom_target(
  input: 'shapes.idl',
  output: ['shapes_cudagen.c', 'shapes_cudagen.h'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'],
)
# It links no runtime itself, since the tests on a GPU run with the static one and with the shared one.
promise_runner = declare_dependency(
  link_with: static_library('promise_harness', 'main.cpp', 'globals.c', promise_shapes,
    include_directories: runtime_include,
    dependencies: [cudart_dep, cmocka_dep]),
  sources: promise_shapes[1],
  include_directories: '.',
  dependencies: [cudart_dep, cmocka_dep],
)
promise_harness = declare_dependency(dependencies: [promise_runner, runtime_dep])
promises = executable('promises', 'promises.cpp', 'process.cpp', dependencies: promise_harness)

foreach vector : ['portable', 'avx2', 'avx512']
  test('promises-' + vector, promises, suite: 'runtime', timeout: 300,
    args: vector == 'avx512' ? [] : '-scale_*',
    env: ['CUDAGEN_DEVICE=host', 'CUDAGEN_VECTOR=' + vector])
endforeach

foreach vector : ['portable', 'avx512']
  test('promises with the kernel, ' + vector, promises, suite: 'runtime', timeout: 300, args: '-scale_*',
    env: ['CUDAGEN_DEVICE=host', 'CUDAGEN_KERNEL=always', 'CUDAGEN_VECTOR=' + vector])
endforeach

vector_steps = executable('vector_steps', 'vector_steps.c', include_directories: '../../runtime',
  c_args: runtime_args,
  dependencies: [runtime_dep, cmocka_dep])
test('vector-steps', vector_steps, suite: 'runtime')
