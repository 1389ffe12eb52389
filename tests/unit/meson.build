test('pieces', executable('pieces', 'pieces.c', dependencies: [compiler_dep, cmocka_dep]), suite: 'unit')

# evaluation.c includes the generated source, so the header alone stands for both here.
evaluation_code = custom_target(input: 'evaluation.idl', output: ['evaluation_cudagen.h', 'evaluation_cudagen.c'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'])
test('evaluation',
  executable('evaluation', 'evaluation.c', evaluation_code[0], dependencies: [runtime_dep, cmocka_dep]),
  env: {'CUDAGEN_DEVICE': 'host'}, suite: 'unit')

sums = custom_target(output: ['sums.idl', 'sums_cases.h'], command: [find_program('write-sums'), '@OUTDIR@'])
sums_code = custom_target(input: sums[0], output: ['sums_cudagen.h', 'sums_cudagen.c'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'])
judges = {'c': ['arithmetic.c', sums_code]}
if have_cpp
  judges += {'cpp': ['arithmetic.cpp', sums_code[0]]}
endif
foreach language, sources : judges
  judge = executable('arithmetic-' + language, sources, sums[1], dependencies: runtime_dep,
    override_options: ['optimization=0'])
  test('arithmetic in ' + language, judge, env: {'CUDAGEN_DEVICE': 'host'}, suite: 'unit', timeout: 120)
endforeach
