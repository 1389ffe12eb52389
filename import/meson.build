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

# The folder of <stddef.h>, for a libclang that was installed without its own.
compiler_headers = run_command(cc.cmd_array(), '-print-file-name=include', check: true).stdout().strip()

cudagen_import = executable('cudagen-import',
  'support/support.c',
  'clang/commands.c', 'clang/cursors.c', 'clang/parse.c', 'clang/tokens.c',
  'code/calls.c', 'code/code.c', 'code/declarations.c', 'code/expressions.c', 'code/lists.c',
  'code/lost.c', 'code/nodes.c', 'code/statements.c', 'code/uses.c',
  'symbolic/arithmetic.c', 'symbolic/control.c', 'symbolic/evaluate.c', 'symbolic/library.c',
  'symbolic/logic.c', 'symbolic/state.c', 'symbolic/stores.c', 'symbolic/terms.c',
  'extents/changes.c', 'extents/classify.c', 'extents/evidence.c', 'extents/express.c', 'extents/find.c',
  'extents/observe.c', 'extents/owners.c', 'extents/parameters.c', 'extents/positions.c', 'extents/solve.c', 'extents/spell.c',
  'outline/guesses.c', 'outline/headers.c', 'outline/print.c', 'outline/records.c',
  'outline/settle.c', 'outline/types.c',
  'compare/compare.c', 'compare/update.c',
  'command/main.c', 'command/options.c',
  c_args: [libclang_flags, '-DCOMPILER_HEADERS="@0@"'.format(compiler_headers)],
  dependencies: [libclang, compiler_dep, cc.find_library('dl')],
  install: true,
)
install_man('../docs/cudagen-import.1')
