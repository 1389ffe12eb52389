if not have_nvcc
  subdir_done()
endif

foreach name : ['promises', 'lifetime']
  object = custom_target(
    input: [name + '.cu', promise_shapes[1]],
    output: name + '.o',
    depfile: name + '.d',
    command: [nvcc_command, '--extended-lambda', '-I' + meson.current_source_dir() / '../runtime',
      '-I' + meson.current_build_dir() / '../runtime'],
  )
  test('gpu-' + name, executable(name, object, dependencies: promise_harness, link_language: 'cpp'),
    suite: 'gpu', timeout: 600, is_parallel: false, env: 'CUDAGEN_DEVICE=cuda')
endforeach
