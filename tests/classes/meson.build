if not have_cpp
  subdir_done()
endif

class_library = custom_target(input: 'library.idl', output: 'library_cudagen.hpp',
  command: [cudagen, '--lang=c++', '-o', '@OUTDIR@', '@INPUT@'])
class_dispatch = custom_target(input: 'dispatch.idl', output: ['dispatch_cudagen.h', 'dispatch_cudagen.c'],
  command: [cudagen, '-o', '@OUTDIR@', '@INPUT@'])
class_test = {'suite': 'classes', 'env': 'CUDAGEN_DEVICE=host', 'timeout': 300}

test('containers and classes',
  executable('classes', configure_file(input: 'main.cu', output: 'main.cpp', copy: true),
    class_library, class_dispatch, dependencies: [shared_runtime_dep, cmocka_dep]),
  kwargs: class_test)

write_classes = executable('write-classes', 'write_classes.cpp')
random_environment = environment()
random_environment.prepend('PKG_CONFIG_PATH', uninstalled_pkgconfig_folder)
is_sanitized = get_option('b_sanitize') != 'none'
random_runs = {'1': [meson.get_compiler('cpp').cmd_array()[-1], is_sanitized ? '-fsanitize=' + get_option('b_sanitize') : []]}
# Another compiler could not link this one's sanitizers.
clang = find_program('clang++', required: false)
if clang.found() and not is_sanitized
  random_runs += {'2': [clang.full_path()]}
endif
if have_nvcc
  random_runs += {'3': [nvcc.full_path(), '-Xcompiler=' + ','.join(nvcc_host_flags)]}
endif
foreach seed, compiler : random_runs
  test('random classes with ' + import('fs').name(compiler[0]), find_program('random-classes'),
    args: [cudagen, write_classes, seed, compiler], depends: runtime_library,
    env: random_environment, suite: ['classes', 'property'], timeout: 600)
endforeach

foreach name : ['g++', 'clang++']
  compiler = find_program(name, required: false)
  if compiler.found()
    test('one error from ' + name, find_program('one-error'), args: [cudagen, compiler.full_path()],
      kwargs: class_test)
  endif
endforeach

if have_nvcc
  object = custom_target(input: 'main.cu', output: 'main.o', depfile: 'main.d',
    depends: [class_library, class_dispatch], command: [nvcc_command, '--extended-lambda'])
  program = executable('classes-nvcc', object, class_dispatch,
    dependencies: [runtime_dep, cmocka_dep, cudart_dep], link_language: 'cpp')
  test('containers and classes from nvcc', program, kwargs: class_test)
  test('gpu-classes', program, suite: 'gpu', env: 'CUDAGEN_DEVICE=cuda', timeout: 300)
endif
