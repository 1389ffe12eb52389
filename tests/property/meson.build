property_args = ['-D_GNU_SOURCE', '-DHAVE_CUDA=' + have_cuda.to_int().to_string()]

# The oracle passes over every byte many times, so it is optimised in every build.
random_schemas = static_library('random_schemas',
  'expression.c', 'forms.c', 'schema.c', 'support.c',
  c_args: property_args,
  override_options: ['optimization=1'],
)
trials = static_library('trials',
  'calls.c', 'check_device.c', 'check_host.c', 'check_layout.c', 'device_memory.c', 'edit.c',
  'fit.c', 'heap.c', 'layout.c', 'memory.c', 'oracle.c', 'run.c', 'steps.c', 'trial.c',
  c_args: property_args,
  dependencies: runtime_dep,
  override_options: ['optimization=1'],
)

write_schemas = executable('write_schemas', 'write_schemas.c', link_with: random_schemas)

prelude = files('prelude.idl')
compile_idl = [cudagen, '-I', meson.current_source_dir(), '-o', '@OUTDIR@', '@INPUT0@']
prelude_code = custom_target('prelude_code',
  input: prelude,
  output: ['prelude_cudagen.h', 'prelude_cudagen.c'],
  command: compile_idl,
)

trial_deps = {}
foreach name, n_schemas : {'few': 24, 'many': 400}
  text = custom_target(name + '_schemas',
    output: [name + '.idl', name + '_structs.h', name + '_bindings.c'],
    command: [write_schemas, n_schemas.to_string(), '@OUTDIR@', name],
  )
  code = custom_target(name + '_code',
    input: [text[0], prelude],
    output: [name + '_cudagen.h', name + '_cudagen.c'],
    command: compile_idl,
  )
  compiled = static_library(name + '_schemas', text[1], text[2], code, prelude_code,
    dependencies: runtime_dep,
    build_by_default: name == 'few',
  )
  trial_deps += {name: declare_dependency(
    compile_args: property_args,
    include_directories: '.',
    link_with: [trials, compiled, random_schemas],
    dependencies: runtime_dep,
  )}
endforeach

random_heaps = executable('random_heaps', 'main.c', dependencies: trial_deps['few'])
executable('random_heaps_long', 'main.c', dependencies: trial_deps['many'], build_by_default: false)

on_host_device = {'CUDAGEN_DEVICE': 'host'}
foreach name, arguments : {
  'small heaps': ['--count', '1500'],
  'large heaps': ['--count', '2', '--bytes', '24000000'],
}
  test(name, random_heaps, args: arguments, env: on_host_device, suite: 'property', timeout: 240)
endforeach
