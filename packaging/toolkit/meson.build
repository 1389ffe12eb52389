# Finds the CUDA Toolkit that nvcc belongs to. Meson's own `cuda` dependency links the shared runtime,
# where nvcc and its users link the static one.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cudart_dep = dependency('', required: false)
have_cuda = false
cuda_bin = ''
cuda_cflags = []
cuda_library_folders = []
if not nvcc.found()
  subdir_done()
endif

# Through a link, nvcc does not find its own toolkit. But a link to ccache needs its name.
nvcc_target = run_command('realpath', nvcc.full_path(), check: true).stdout().strip()
if nvcc_target.endswith('/nvcc')
  nvcc = find_program(nvcc_target)
endif

# It may also be a script, and packages lay the toolkit out in several ways. So ask it.
foreach line : run_command(nvcc, '--dryrun', 'any.cu', check: false).stderr().split('\n')
  if line.startswith('#$ _HERE_=')
    cuda_bin = line.substring(10)
  elif line.startswith('#$ INCLUDES=') or line.startswith('#$ LIBRARIES=')
    foreach flag : line.contains('"') ? line.split('"') : line.replace('=', ' ').split()
      if flag.startswith('-I') and flag != '-I/usr/include'
        cuda_cflags += ['-isystem', flag.substring(2)]
      elif flag.startswith('-L') and not flag.endswith('/stubs')
        cuda_library_folders += flag.substring(2)
      endif
    endforeach
  endif
endforeach

# Some packages have lib where nvcc expects lib64.
cuda_search = []
foreach folder : cuda_library_folders
  foreach candidate : [folder, import('fs').parent(folder) / 'lib']
    cuda_search += import('fs').exists(candidate / 'libcudart_static.a') ? [candidate] : []
  endforeach
endforeach
cuda_library_folders = cuda_search.length() > 0 ? [cuda_search[0]] : []

cudart = cc.find_library('cudart_static', dirs: cuda_library_folders, required: false)
cudart_needs = [cudart, cc.find_library('dl'), cc.find_library('rt'), cc.find_library('pthread')]
have_cuda = cudart.found() and cc.has_function('cudaStreamGetId',
  prefix: '#include <cuda_runtime_api.h>', args: cuda_cflags, dependencies: cudart_needs)
if have_cuda
  cudart_dep = declare_dependency(compile_args: cuda_cflags, dependencies: cudart_needs)
  subdir_done()
endif

cuda_cflags = []
cuda_library_folders = []
complaint = ('@0@ has no headers and libcudart_static.a of CUDA 12 or later that this compiler ' +
  'can use').format(nvcc.full_path())
assert(not get_option('cuda').enabled(), complaint)
warning(complaint + ', so only CUDAGEN_DEVICE=host will work')
