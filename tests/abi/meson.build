# The generated files in these folders are never refreshed: they stand for code that users have
# checked in. Such code must stop the build, and its description must still give the same behaviour.
foreach folder : ['interface-1']
  test(folder + ' is refused', find_program('refused'),
    args: [files(folder / 'frozen_cudagen.c'), meson.get_compiler('c').cmd_array()],
    suite: 'abi',
  )
  regenerated = custom_target(input: folder / 'frozen.idl', output: ['frozen_cudagen.h', 'frozen_cudagen.c'],
    command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'])
  program = executable('abi-' + folder, 'test_frozen.c', regenerated, dependencies: [runtime_dep, cmocka_dep])
  test(folder + ' runs when generated again', program, env: {'CUDAGEN_DEVICE': 'host'}, suite: 'abi')
endforeach
