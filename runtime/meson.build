cuda_home = '/usr/local/cuda'
cudart_static = cc.find_library('cudart_static', dirs: cuda_home / 'lib64', required: get_option('cuda'))
have_cuda = cudart_static.found()
cudart_dep = declare_dependency(
  compile_args: ['-isystem', cuda_home / 'include'],
  dependencies: cudart_static,
  link_args: ['-ldl', '-lrt', '-lpthread'],
)

runtime_dep = declare_dependency(include_directories: 'include')
