# The toolkit is the one that nvcc belongs to. Meson's own `cuda` dependency links the shared
# runtime, where nvcc and its users link the static one.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cudart_dep = dependency('', required: false)
cuda_cflags = []
if nvcc.found()
  cuda_home = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cudart = cc.find_library('cudart_static', dirs: [cuda_home / 'lib64', cuda_home / 'lib'],
    required: get_option('cuda'))
  # Debian's packages put the headers with the system's.
  if cuda_home != '/usr'
    cuda_cflags = ['-isystem', cuda_home / 'include']
  endif
  if cudart.found() and cc.has_header_symbol('cuda_runtime_api.h', 'cudaStreamGetId',
      args: cuda_cflags, required: get_option('cuda'))
    cudart_dep = declare_dependency(
      compile_args: cuda_cflags,
      dependencies: [cudart, cc.find_library('dl'), cc.find_library('rt')],
    )
  endif
endif
have_cuda = cudart_dep.found()

runtime_sources = files(
  'base/arena.c', 'base/failure.c', 'base/instructions.c', 'base/intervals.c', 'base/locks.c',
  'base/processors.c', 'base/readable.c', 'base/sanitizer.c', 'base/stack.c', 'base/workers.c',
  'device/cuda.c', 'device/host.c', 'device/pipeline.c', 'device/staging.c', 'device/trace.c',
  'device/transfer.c',
  'marks/address_map.c', 'marks/bit_steps.c', 'marks/compare.c', 'marks/flags.c', 'marks/kinds.c',
  'marks/layout.c', 'marks/mark_set.c', 'marks/segments.c',
  'walk/arithmetic.c', 'walk/host_memory.c', 'walk/references.c', 'walk/terminators.c',
  'walk/walk.c',
  'mark/claims.c', 'mark/faulty_field.c', 'mark/fetched_image.c', 'mark/flush.c',
  'mark/follow_cache.c', 'mark/kind_cache.c', 'mark/mark.c', 'mark/members.c', 'mark/objects.c',
  'mark/speculation.c', 'mark/tasks.c', 'mark/unlinked.c',
  'image/clone.c', 'image/copy.c', 'image/fetch.c', 'image/host_members.c', 'image/pack.c',
  'image/place.c', 'image/receive.c', 'image/remark.c', 'image/reshape.c', 'image/send.c',
  'image/simd.c', 'image/simd_x86.c', 'image/sweep.c', 'image/update.c', 'image/window.c',
  'columns/arrays.c', 'columns/checks.c', 'columns/links.c', 'columns/objects.c',
  'columns/pack.c', 'columns/row_map.c', 'columns/scan.c', 'columns/transfers.c',
  'api/blocks.c', 'api/call.c', 'api/caller.c', 'api/columns.c', 'api/entry.c', 'api/lifetime.c',
  'api/lookup.c', 'api/message.c', 'api/registry.c', 'api/signature.c', 'api/transfers.c',
)
runtime_headers = []
foreach name : [
  'cudagen.h', 'cudagen.hpp', 'cudagen_calls.h', 'cudagen_checks.h', 'cudagen_columns.h',
  'cudagen_interface_2.h', 'cudagen_interface_2.hpp', 'cudagen_layout.h', 'cudagen_macros.h',
  'cudagen_numbers.h', 'cudagen_view.h', 'cudagen_view.hpp', 'cudagen_walk.h',
]
  runtime_headers += files('include' / name)
endforeach
runtime_include = include_directories('include')
runtime_args = ['-D_GNU_SOURCE', have_cuda ? '-DCUDAGEN_HAVE_CUDA' : []]

# Not dependency('threads'): nvcc does not take the -pthread that it would put in cudagen.pc.
runtime_needs = [cudart_dep, cc.find_library('pthread')]

# Static, so that it shares the program's CUDA runtime, and with it the last error.
runtime_library = static_library('cudagen', runtime_sources,
  c_args: runtime_args,
  include_directories: runtime_include,
  dependencies: runtime_needs,
  install: true,
)
runtime_dep = declare_dependency(
  link_with: runtime_library,
  include_directories: runtime_include,
  dependencies: runtime_needs,
)
meson.override_dependency('cudagen', runtime_dep)

install_headers(runtime_headers)
import('pkgconfig').generate(runtime_library,
  description: 'Deep copies of pointer-linked data to and from CUDA devices',
  extra_cflags: have_cuda and cuda_cflags != [] ? ['-I' + cuda_cflags[1]] : [],
  variables: ['cudagen=${prefix}' / get_option('bindir') / 'cudagen'],
)
