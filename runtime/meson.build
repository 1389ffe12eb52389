runtime_sources = files(
  'base/address_map.c', 'base/arena.c', 'base/failure.c', 'base/instructions.c',
  'base/intervals.c', 'base/locks.c', 'base/processors.c', 'base/readable.c', 'base/sanitizer.c',
  'base/stack.c', 'base/workers.c',
  'device/cuda.c', 'device/host.c', 'device/pipeline.c', 'device/staging.c', 'device/trace.c',
  'device/transfer.c',
  'marks/bit_steps.c', 'marks/block_index.c', 'marks/compare.c', 'marks/flags.c', 'marks/kinds.c',
  'marks/layout.c', 'marks/mark_set.c', 'marks/reserve.c', 'marks/segments.c',
  'walk/arithmetic.c', 'walk/code.c', 'walk/host_memory.c', 'walk/links.c', 'walk/references.c',
  'walk/terminators.c', 'walk/walk.c',
  'mark/batches.c', 'mark/claims.c', 'mark/faulty_field.c', 'mark/fetched_image.c',
  'mark/flush.c', 'mark/follow_cache.c', 'mark/grown_host.c', 'mark/kind_cache.c', 'mark/mark.c',
  'mark/members.c', 'mark/objects.c', 'mark/pool.c', 'mark/speculation.c', 'mark/targets.c',
  'mark/tasks.c', 'mark/unlinked.c',
  'digest/copy_walk.c', 'digest/digester.c', 'digest/host.c', 'digest/plan.c',
  'image/adoption.c', 'image/carry.c', 'image/clone.c', 'image/copy.c', 'image/device_code.c',
  'image/dropped.c', 'image/fetch.c', 'image/host_members.c', 'image/new_blocks.c',
  'image/pack.c', 'image/place.c', 'image/receive.c', 'image/records.c', 'image/remark.c',
  'image/reserve_pages.c', 'image/reshape.c', 'image/send.c', 'image/simd.c', 'image/simd_x86.c',
  'image/sweep.c', 'image/tables.c', 'image/update.c', 'image/window.c', 'image/words.c',
  'columns/arrays.c', 'columns/checks.c', 'columns/links.c', 'columns/objects.c',
  'columns/pack.c', 'columns/row_map.c', 'columns/scan.c', 'columns/transfers.c',
  'api/blocks.c', 'api/call.c', 'api/caller.c', 'api/columns.c', 'api/entry.c', 'api/growth.c',
  'api/lifetime.c', 'api/lookup.c', 'api/message.c', 'api/registry.c', 'api/signature.c',
  'api/transfers.c',
)
runtime_headers = []
foreach name : [
  'cudagen.h', 'cudagen.hpp', 'cudagen_calls.h', 'cudagen_checks.h', 'cudagen_columns.h',
  'cudagen_classes.hpp', 'cudagen_code.h', 'cudagen_containers.hpp', 'cudagen_members.hpp',
  'cudagen_standard.hpp',
  'cudagen_heap.h', 'cudagen_heap.hpp',
  'cudagen_interface_2.h', 'cudagen_interface_2.hpp', 'cudagen_layout.h', 'cudagen_macros.h',
  'cudagen_numbers.h', 'cudagen_view.h', 'cudagen_view.hpp', 'cudagen_walk.h',
]
  runtime_headers += files('include' / name)
endforeach
runtime_include = include_directories('include')
runtime_args = ['-D_GNU_SOURCE', have_cuda ? '-DCUDAGEN_HAVE_CUDA' : []]

runtime_needs = [cudart_dep, cc.find_library('pthread')]

# Without optimization transfers take two to three times as long, and a project that builds its own
# code for debugging does not mean that.
keeps_optimizing = get_option('always_optimize').enabled() or (
  get_option('always_optimize').auto() and meson.is_subproject())
if keeps_optimizing and get_option('optimization') not in ['2', '3']
  runtime_args += '-O3'
endif

# The public headers export what they declare. The shared libraries are made of the same objects.
static_library_settings = {'gnu_symbol_visibility': 'hidden', 'pic': true, 'install': true}
shared_library_settings = {'version': meson.project_version(), 'install': true}

# The kernel is data that the library loads when it is first needed, so users link no CUDA code.
kernel_image = []
if have_cuda
  kernel_fatbin = custom_target(input: 'kernel/pages.cu', output: 'kernel.fatbin',
    depfile: 'kernel.d',
    command: [nvcc, '-std=c++17', '-fatbin',
      '-gencode=arch=compute_75,code=[compute_75,sm_75,sm_80,sm_90]',
      get_option('werror') ? '-Werror=all-warnings' : [],
      '-I@CURRENT_SOURCE_DIR@', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])
  kernel_image = custom_target(input: kernel_fatbin, output: 'kernel_image.h', capture: true,
    command: [find_program(cuda_bin / 'bin2c'), '--static', '--const', '--type', 'longlong',
      '--padd', '0', '--name', 'kernel_image', '@INPUT@'])
endif

runtime_library = static_library('cudagen', runtime_sources, kernel_image,
  c_args: [runtime_args, have_cuda ? '-DCUDAGEN_HAVE_KERNEL' : []],
  include_directories: runtime_include,
  dependencies: runtime_needs,
  kwargs: static_library_settings,
)
runtime_dep = declare_dependency(
  link_with: runtime_library,
  include_directories: runtime_include,
  dependencies: runtime_needs,
)

# It has a CUDA runtime of its own, as NVIDIA's libraries do, so it suits a program that links either
# kind. It stays loaded, so that a copy outlives the plugin that made it.
shared_runtime_library = shared_library('cudagen',
  link_whole: runtime_library,
  link_args: ['-Wl,--exclude-libs,libcudart_static.a', '-Wl,-z,nodelete'],
  dependencies: runtime_needs,
  kwargs: shared_library_settings,
)
shared_runtime_dep = declare_dependency(
  link_with: shared_runtime_library,
  include_directories: runtime_include,
  compile_args: cuda_cflags,
)

# The first is also what a project gets that asks for neither.
meson.override_dependency('cudagen', runtime_dep, static: true)
meson.override_dependency('cudagen', shared_runtime_dep, static: false)
install_headers(runtime_headers)
