# Meson's own pkg-config files cannot be moved, and name libraries in ways that nvcc misreads. These
# use only flags that cc and nvcc both take. They name no CUDA runtime, which is nvcc's to choose.

pc_prefix = get_option('prefix').replace(' ', '\\ ')
if not is_system_prefix and not get_option('libdir').startswith('/')
  pc_prefix = '${pcfiledir}/..'
  foreach part : get_option('libdir').split('/')
    pc_prefix += '/..'
  endforeach
endif
pc_settings = {'prefix': pc_prefix, 'version': meson.project_version()}
foreach folder : ['bindir', 'includedir', 'libdir']
  pc_settings += {folder: '${prefix}' / get_option(folder)}
endforeach

cuda_search_flags = []
foreach folder : cuda_library_folders
  cuda_search_flags += '-L' + folder
endforeach
static_needs = (have_cuda ? ['-lcudart_static', '-ldl', '-lrt'] : []) + ['-lpthread']

about_runtime = 'Deep copies of pointer-linked data to and from CUDA devices'
runtime_run_path = is_system_prefix ? [] : ['${libdir}']
runtime_cflags = ['-I${includedir}'] + cuda_cflags
modules = {
  'cudagen': {'about': about_runtime, 'cflags': runtime_cflags, 'libs': ['-L${libdir}', '-lcudagen'],
    'run_path': runtime_run_path},
  'cudagen-static': {'about': about_runtime, 'cflags': runtime_cflags,
    'libs': ['-L${libdir}', '-l:libcudagen.a'], 'run_path': []},
  # The tests use this and its like for MPI, which pkg-config prefers when it looks in this folder.
  'cudagen-uninstalled': {'about': about_runtime,
    'cflags': ['-I' + meson.project_source_root() / 'runtime/include'] + cuda_cflags,
    'libs': [runtime_library.full_path()] + static_needs, 'run_path': []},
}
uninstalled_pkgconfig_folder = meson.current_build_dir()

if have_mpi
  about_messages = 'Messages of pointer-linked data between the ranks of ' + mpi_name
  modules += {
    'cudagen_mpi': {'about': about_messages, 'cflags': runtime_cflags + mpi_cflags,
      'libs': ['-L${libdir}', '-lcudagen_mpi', '-lcudagen'] + mpi_libs,
      'run_path': runtime_run_path + mpi_run_path},
    'cudagen_mpi-uninstalled': {'about': about_messages,
      'cflags': modules['cudagen-uninstalled']['cflags'] + mpi_cflags + [
        '-I' + meson.project_source_root() / 'mpi/include', '-I' + meson.project_build_root() / 'mpi'],
      'libs': [mpi_library.full_path()] + modules['cudagen-uninstalled']['libs'] + mpi_libs,
      'run_path': mpi_run_path},
  }
endif

foreach name, module : modules
  # One -Xlinker at most, since CMake drops a repeated flag.
  run_path = module['run_path'].length() > 0 ? ['-Xlinker', '-rpath=' + ':'.join(module['run_path'])] : []
  flags = {}
  foreach key, list : {'cflags': module['cflags'], 'libs': module['libs'] + cuda_search_flags + run_path}
    flags += {key: '\n'.join(list).replace(' ', '\\ ').replace('\n', ' ')}
  endforeach
  configure_file(input: 'cudagen.pc.in', output: name + '.pc',
    configuration: pc_settings + flags + {'name': name, 'description': module['about'],
      'private_libs': ' '.join(static_needs)},
    install: not name.endswith('-uninstalled'),
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach
