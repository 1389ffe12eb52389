roundtrip_harness = static_library('harness', 'harness.c', dependencies: [runtime_dep, cmocka_dep])
roundtrip_dep = declare_dependency(
  link_with: roundtrip_harness,
  dependencies: [runtime_dep, cmocka_dep],
)
roundtrip_test = {'env': {'CUDAGEN_DEVICE': 'host'}, 'suite': 'roundtrip', 'timeout': 300}

roundtrip_topics = [
  'attributes', 'declarations', 'existing', 'expressions', 'extents', 'padding', 'parameters', 'unions',
]
roundtrip_sources = ['main.c']
foreach name : roundtrip_topics + ['imported', 'local']
  generated = custom_target(
    input: name + '.idl',
    output: [name + '_cudagen.h', name + '_cudagen.c'],
    depend_files: 'imported.idl',
    command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'],
  )
  # existing.c includes the code for local.idl by itself.
  roundtrip_sources += name == 'local' ? generated[0] : generated
  if name in roundtrip_topics
    roundtrip_sources += name + '.c'
  endif
endforeach
roundtrip = executable('roundtrip', roundtrip_sources, dependencies: roundtrip_dep)
test('C', roundtrip, kwargs: roundtrip_test + {'suite': ['roundtrip', 'runtime']})

valgrind = find_program('valgrind', required: false)
if valgrind.found() and get_option('b_sanitize') == 'none'
  test('padding under valgrind', valgrind, args: ['-q', '--error-exitcode=1', roundtrip, 'padding'],
    kwargs: roundtrip_test + {'suite': ['roundtrip', 'runtime']},
  )
endif

recipes_idl = custom_target(
  input: meson.project_source_root() / 'docs/recipes.md',
  output: 'recipes.idl',
  command: ['sed', '-n', '/^```idl$/,/^```$/{/^```/!p}', '@INPUT@'],
  capture: true,
)
recipes_code = custom_target(
  input: recipes_idl,
  output: ['recipes_cudagen.h', 'recipes_cudagen.c'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'],
)
recipes = executable('recipes', 'recipes.c', recipes_code, dependencies: roundtrip_dep)
test('recipes', recipes, kwargs: roundtrip_test)
test('quoted messages', find_program('quoted_messages.sh'), kwargs: roundtrip_test)

if not have_cpp
  subdir_done()
endif

foreach name : ['classes'] + (have_cuda ? ['cuda_types'] : [])
  generated = custom_target(
    input: name + '.idl',
    output: name + '_cudagen.hpp',
    command: [cudagen, '--lang=c++', '-o', '@OUTDIR@', '@INPUT@'],
  )
  program = executable(name, name + '.cpp', generated,
    dependencies: [roundtrip_dep, name == 'cuda_types' ? cudart_dep : []],
  )
  test(name, program, kwargs: roundtrip_test)
endforeach

foreach family : ['gcc', 'clang', 'nvcc']
  test('compiles with ' + family, find_program('compile_matrix.sh'),
    args: [cudagen, family == 'nvcc' and have_nvcc ? nvcc.full_path() : family],
    kwargs: roundtrip_test,
  )
endforeach

foreach compiler : ['gcc', 'g++', 'clang', 'clang++']
  test('extern checks with ' + compiler, find_program('extern_checks.sh'),
    args: [cudagen, compiler],
    kwargs: roundtrip_test,
  )
endforeach

test('docs', find_program('docs.sh'), args: cudagen, kwargs: roundtrip_test)
