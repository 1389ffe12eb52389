property_args = ['-D_GNU_SOURCE', '-DHAVE_CUDA=' + have_cuda.to_int().to_string()]

# The oracle passes over every byte many times, so it is optimised in every build.
random_schemas = static_library('random_schemas',
  'expression.c', 'forms.c', 'schema.c', 'support.c',
  c_args: property_args,
  override_options: ['optimization=1'],
)
trials = static_library('trials',
  'calls.c', 'carry.c', 'growth.c',
  'check_device.c', 'check_host.c', 'check_layout.c', 'device_memory.c', 'edit.c',
  'fit.c', 'heap.c', 'layout.c', 'memory.c', 'oracle.c', 'pointers.c', 'run.c', 'steps.c', 'trial.c',
  c_args: property_args,
  dependencies: runtime_dep,
  override_options: ['optimization=1'],
)

write_schemas = executable('write_schemas', 'write_schemas.c', link_with: random_schemas)

# Each set of schemas: how many, and in which language. Only the first is part of every build.
schema_sets = {'few': [24, 'c'], 'many': [400, 'c']}
if have_cpp
  schema_sets += {'cpp': [100, 'cpp']}
endif

compile_idl = [cudagen, '-I', meson.current_source_dir(), '-o', '@OUTDIR@', '@INPUT0@']
languages = {
  'c': {'flag': '--lang=c', 'endings': ['_cudagen.h', '_cudagen.c']},
  'cpp': {'flag': '--lang=c++', 'endings': ['_cudagen.hpp']},
}
preludes = {}
foreach extension, language : languages
  outputs = []
  foreach ending : language['endings']
    outputs += 'prelude' + ending
  endforeach
  preludes += {extension: custom_target(input: 'prelude.idl', output: outputs,
    command: [compile_idl, language['flag']])}
endforeach

trial_deps = {}
random_heaps = {}
foreach name, set : schema_sets
  extension = set[1]
  text = custom_target(
    output: [name + '.idl', name + '_structs.h', name + '_bindings.' + extension],
    command: [write_schemas, set[0].to_string(), '@OUTDIR@', name, extension],
  )
  outputs = []
  foreach ending : languages[extension]['endings']
    outputs += name + ending
  endforeach
  code = custom_target(input: [text[0], 'prelude.idl'], output: outputs,
    command: [compile_idl, languages[extension]['flag']])
  # C++ has flexible array members only as an extension.
  compiled = static_library(name + '_schemas', text[1], text[2], code, preludes[extension],
    cpp_args: '-Wno-pedantic',
    override_options: name == 'few' ? ['optimization=0'] : [],
    dependencies: runtime_dep,
    build_by_default: name == 'few',
  )
  trial_deps += {name: declare_dependency(
    compile_args: property_args,
    include_directories: '.',
    link_with: [trials, compiled, random_schemas],
    dependencies: runtime_dep,
  )}
  random_heaps += {name: executable(name == 'few' ? 'random_heaps' : 'random_heaps_' + name,
    'main.c', dependencies: trial_deps[name], build_by_default: name == 'few')}
endforeach

# Name, suite and arguments. The large heap's seed gives long arrays, which the oracle gets through
# quickly.
foreach run : [
  ['small heaps', 'property', '--count 2000'],
  ['medium heaps', 'large', '--count 12 --bytes 1200000'],
  ['a large heap', 'large', '--first 4 --count 1 --bytes 40000000'],
  ['many callers with small heaps', 'races', '--callers 8 --count 200'],
  ['many callers with medium heaps', 'races', '--callers 3 --count 3 --bytes 700000'],
]
  test(run[0], random_heaps['few'], args: run[2].split(), suite: run[1], timeout: 240,
    env: {'CUDAGEN_DEVICE': 'host'})
  test(run[0] + ', with the kernel', random_heaps['few'], args: run[2].split(), suite: run[1],
    timeout: 240, env: {'CUDAGEN_DEVICE': 'host', 'CUDAGEN_KERNEL': 'always'})
endforeach

test('planted faults have their places', find_program('plant-faults'), args: '--check', suite: 'unit')

# A copy with a reserve never uses the kernel.
test('growing heaps', random_heaps['few'], args: ['--count', '1000', '--growth'], suite: 'property',
  timeout: 240, env: {'CUDAGEN_DEVICE': 'host'})
