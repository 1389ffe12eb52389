test('pieces', executable('pieces', 'pieces.c', dependencies: [compiler_dep, cmocka_dep]), suite: 'unit')

# evaluation.c includes the generated source, so the header alone stands for both here.
evaluation_code = custom_target(input: 'evaluation.idl', output: ['evaluation_cudagen.h', 'evaluation_cudagen.c'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'])
test('evaluation',
  executable('evaluation', 'evaluation.c', evaluation_code[0], dependencies: [runtime_dep, cmocka_dep]),
  env: {'CUDAGEN_DEVICE': 'host'}, suite: 'unit')
