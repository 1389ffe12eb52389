template_files = []
foreach name : [
  'accessors', 'count_flexible_fields.c', 'header.h', 'header.hpp', 'mpi.h', 'source.c', 'view',
  'view_table', 'walker',
]
  template_files += files('../templates' / name + '.in')
endforeach
templates = custom_target(input: template_files, output: 'templates.c', capture: true,
  command: [find_program('text/embed.sh', native: true), '@INPUT@'])

# All but the command line. A dictionary, because a cross build compiles it for both machines.
compiler_parts = {
  'sources': idl_sources + [templates] + files(
    'text/line_breaks.c', 'text/template.c',
    'emit/assertions.c', 'emit/classes.c', 'emit/definitions.c', 'emit/layouts.c', 'emit/names.c', 'emit/offsets.c',
    'emit/functions.c', 'emit/types.c',
    'walkers/arguments.c', 'walkers/descriptors.c', 'walkers/expressions.c', 'walkers/frame.c',
    'walkers/places.c', 'walkers/spans.c', 'walkers/walkers.c',
    'columns/accessors.c', 'columns/arrays.c', 'columns/schema.c', 'columns/view.c',
    'files/generate.c', 'files/interface.c',
    'report/dot.c', 'report/explain.c',
  ),
  'include_directories': [idl_include, include_directories('.')],
  'c_args': ['-D_GNU_SOURCE', '-DCUDAGEN_VERSION="@0@"'.format(meson.project_version())],
}
command_sources = [embedded_runtime] + files(
  'command/depfile.c', 'command/main.c', 'command/options.c', 'command/output.c',
  'command/runtime_files.c',
)

# For tests and fuzzers too.
compiler_dep = declare_dependency(
  link_with: static_library('compiler', kwargs: compiler_parts),
  include_directories: compiler_parts['include_directories'],
  compile_args: compiler_parts['c_args'],
)
cudagen = executable('cudagen', command_sources, dependencies: compiler_dep,
  install: not meson.is_subproject())

# What generates code during a cross build must run on the build machine.
if meson.is_cross_build()
  add_languages('c', native: true)
  cudagen = executable('cudagen-native', command_sources, kwargs: compiler_parts, native: true)
endif
meson.override_find_program('cudagen', cudagen)

if not meson.is_subproject()
  install_man('../docs/cudagen.1')
endif
