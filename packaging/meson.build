if not meson.is_subproject()
  meson.add_dist_script('ship-parser')
endif

if get_option('compiler')
  embedded_runtime = custom_target(output: 'embedded_runtime.c',
    depfile: 'embedded_runtime.d',
    command: [
      find_program('embed-runtime', native: true), meson.project_source_root() / 'runtime',
      '@OUTPUT@', '@DEPFILE@',
    ],
  )
endif

if not get_option('runtime')
  subdir_done()
endif

prefix = get_option('prefix')
foreach name : ['cudagenConfig.cmake', 'cudagenConfigVersion.cmake']
  configure_file(input: name + '.in', output: name,
    configuration: {
      'version': meson.project_version(),
      'have_cuda': have_cuda.to_int(),
      'bindir': prefix / get_option('bindir'),
      'includedir': prefix / get_option('includedir'),
      'libdir': prefix / get_option('libdir'),
    },
    install_dir: get_option('libdir') / 'cmake/cudagen',
  )
endforeach

# GNU Make's `include` searches the system's include folders.
install_data('cudagen.mk', install_dir: get_option('includedir'))
