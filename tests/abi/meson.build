# The generated files in these folders are never refreshed: they stand for code that users have
# checked in, which every later runtime must still compile and run.
foreach folder : ['interface-1']
  program = executable('abi-' + folder, 'test_frozen.c', folder / 'frozen_cudagen.c',
    include_directories: folder,
    dependencies: [runtime_dep, cmocka_dep],
  )
  test(folder, program, env: {'CUDAGEN_DEVICE': 'host'}, suite: 'abi')
endforeach
