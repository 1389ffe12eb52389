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
  # The shared library has a CUDA runtime of its own, beside the program's.
  foreach suffix, library : {'': runtime_dep, '-shared': shared_runtime_dep}
    program = executable(name + suffix, object, dependencies: [promise_runner, library], link_language: 'cpp')
    test('gpu-' + name + suffix, program,
      suite: 'gpu', timeout: 600, is_parallel: false, env: 'CUDAGEN_DEVICE=cuda')
    test('gpu-' + name + suffix + ' with the kernel', program, args: '-scale_*',
      suite: 'gpu', timeout: 600, is_parallel: false, env: ['CUDAGEN_DEVICE=cuda', 'CUDAGEN_KERNEL=always'])
  endforeach
endforeach
