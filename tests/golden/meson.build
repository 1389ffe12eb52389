golden_compare = find_program('compare')
test('outputs', golden_compare, args: cudagen, suite: 'golden')

golden_compile = find_program('compile')
cuda_types = have_cuda ? ['-DWITH_CUDA_TYPES'] + cuda_cflags : []
foreach name, language : {'gcc': 'c', 'clang': 'c', 'g++': 'c++', 'clang++': 'c++'}
  compiler = find_program(name, required: false)
  if compiler.found()
    arguments = [cudagen, language, compiler.full_path()]
    test('compiles-with-' + name, golden_compile, args: arguments + cuda_types, suite: 'golden', timeout: 120)
    test('mismatches-with-' + name, find_program('mismatch'), args: arguments, suite: 'golden', timeout: 120)
  endif
endforeach
if have_nvcc
  test('compiles-with-nvcc', golden_compile, args: [cudagen, 'cuda', nvcc.full_path(), '-DWITH_CUDA_TYPES'],
    suite: 'golden', timeout: 300)
endif

test('names', find_program('names'), args: [cudagen, cc.cmd_array()], suite: 'golden')
test('size', find_program('size'), args: cudagen, suite: 'golden')
