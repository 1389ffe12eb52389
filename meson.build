project('cudagen', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'buildtype=release',
    'default_library=static',
    # Without dpkg-dev Meson picks lib64 on Debian, where neither pkg-config nor CMake looks.
    'libdir=lib',
    'warning_level=3',
  ],
)

cc = meson.get_compiler('c')
strict_warnings = ['-Wconversion', '-Wshadow', '-Wundef', '-Wcast-qual']
add_project_arguments(strict_warnings, '-Wstrict-prototypes', '-Wmissing-prototypes', language: 'c')

have_cpp = add_languages('cpp', required: false, native: false)
if have_cpp
  add_project_arguments(strict_warnings, language: 'cpp')
endif

# The dynamic linker needs no help to find libraries there.
is_system_prefix = get_option('prefix') == '/usr'

if get_option('runtime')
  subdir('packaging/toolkit')
  subdir('runtime')
  subdir('mpi')
  if not meson.is_subproject()
    summary({'CUDA': have_cuda ? nvcc.full_path() : 'none, so only CUDAGEN_DEVICE=host will work',
      'MPI': have_mpi ? mpi_name : 'none'})
  endif
endif
subdir('packaging')
if get_option('compiler')
  subdir('idl')
  subdir('gen')
  subdir('import')
endif

# Nothing below is installed, and all of it runs both the compiler and the runtime.
is_whole = get_option('compiler') and get_option('runtime') and not meson.is_cross_build()
if not is_whole or meson.is_subproject() or not get_option('examples')
  subdir_done()
endif

# Meson's own CUDA language finds nvcc only on PATH and does not track headers, so a .cu file is a
# custom target. It `depends` on the generated headers that it includes:
#
#   object = custom_target(input: 'a.cu', output: 'a.o', depends: a_header, kwargs: nvcc_object)
#   executable('a', object, dependencies: [runtime_dep, cudart_dep], link_language: 'cpp')
have_nvcc = have_cuda and have_cpp
if have_nvcc
  # -Wpedantic and -Wundef object to the code that nvcc itself hands to the host compiler.
  nvcc_host_flags = ['-fPIC', '-Wall', '-Wextra', '-Wconversion', '-Wshadow', '-Wcast-qual']
  if get_option('b_sanitize') != 'none'
    foreach sanitizer : get_option('b_sanitize').split(',')
      nvcc_host_flags += '-fsanitize=' + sanitizer
    endforeach
  endif
  nvcc_command = [
    nvcc, '-std=c++17', '-Xcompiler=' + ','.join(nvcc_host_flags),
    '-gencode=arch=compute_75,code=[compute_75,sm_75,sm_80,sm_90]',
    get_option('optimization') in ['0', 'g'] ? '-O0' : '-O2',
    get_option('debug') ? ['-g', '-lineinfo'] : [],
    get_option('werror') ? '-Werror=all-warnings' : [],
    '-I' + meson.project_source_root() / 'runtime/include', '-I@CURRENT_SOURCE_DIR@', '-I@OUTDIR@',
    '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT0@', '-o', '@OUTPUT@',
  ]
  nvcc_object = {'command': nvcc_command, 'depfile': '@PLAINNAME@.d'}
endif

subdir('examples')
subdir('bench')
subdir('tests')
