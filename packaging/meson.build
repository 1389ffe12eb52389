if not meson.is_subproject()
  meson.add_dist_script('ship-parser')
endif

if not meson.is_subproject()
  install_data('../LICENSE', install_dir: get_option('datadir') / 'doc/cudagen')
endif

if get_option('compiler')
  subdir('editors')
  embedded_runtime = custom_target(output: 'embedded_runtime.c',
    depfile: 'embedded_runtime.d',
    # A relative path, since Ninja cannot read every absolute one in a depfile.
    command: [
      find_program('embed-runtime', native: true), '@CURRENT_SOURCE_DIR@/../runtime',
      '@OUTPUT@', '@DEPFILE@',
    ],
  )
endif

if not get_option('runtime')
  subdir_done()
endif

subdir('pkgconfig')

prefix = get_option('prefix')
foreach name : ['cudagenConfig.cmake', 'cudagenConfigVersion.cmake']
  configure_file(input: name + '.in', output: name,
    configuration: {
      'version': meson.project_version(),
      'have_cuda': have_cuda.to_int(),
      'major': meson.project_version().split('.')[0],
      'cuda_bin': cuda_bin,
      'mpicc': have_mpi ? mpicc.full_path() : '',
      'bindir': prefix / get_option('bindir'),
      'includedir': prefix / get_option('includedir'),
      'libdir': prefix / get_option('libdir'),
    },
    install_dir: get_option('libdir') / 'cmake/cudagen',
  )
endforeach

# GNU Make's `include` searches the system's include folders.
install_data('cudagen.mk', install_dir: get_option('includedir'))
