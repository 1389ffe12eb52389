have_import = false
if meson.is_subproject()
  subdir_done()
endif

# Debian keeps libclang's files in a folder that only llvm-config knows.
llvm_config = find_program('llvm-config', native: true, required: false)
libclang_flags = []
libclang_dirs = []
if llvm_config.found() and not meson.is_cross_build()
  libclang_flags = ['-isystem', run_command(llvm_config, '--includedir', check: true).stdout().strip()]
  libclang_dirs = [run_command(llvm_config, '--libdir', check: true).stdout().strip()]
endif
libclang = cc.find_library('clang',
  dirs: libclang_dirs,
  has_headers: 'clang-c/Index.h',
  header_args: libclang_flags,
  required: get_option('import'),
)
have_import = libclang.found()
if not have_import
  subdir_done()
endif

cudagen_import = executable('cudagen-import',
  'counts.c', 'declarator.c', 'describe.c', 'header.c', 'main.c', 'support.c',
  c_args: [libclang_flags, '-D_GNU_SOURCE', '-DCUDAGEN_VERSION="@0@"'.format(meson.project_version())],
  dependencies: libclang,
  install: true,
)
