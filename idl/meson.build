# A release archive carries what flex and bison write, so that it builds without them.
if import('fs').is_dir('generated')
  syntax_sources = files('generated/lexer.c', 'generated/parser.c')
  idl_include = include_directories('.', 'generated')
else
  syntax_sources = [
    custom_target(input: 'syntax/parser.y', output: ['parser.c', 'parser.h'],
      command: [find_program('bison', native: true), '-Wall', '--defines=@OUTPUT1@', '-o', '@OUTPUT0@', '@INPUT@']),
    custom_target(input: 'syntax/lexer.l', output: 'lexer.c',
      command: [find_program('flex', native: true), '-o', '@OUTPUT@', '@INPUT@']),
  ]
  idl_include = include_directories('.')
endif

idl_sources = syntax_sources + files(
  'base/arena.c', 'base/diagnostics.c', 'base/source.c', 'base/text.c',
  'syntax/angles.c', 'syntax/ast.c', 'syntax/comments.c', 'syntax/mistakes.c',
  'model/model.c', 'model/spelling.c',
  'names/builtins.c', 'names/names.c', 'names/scopes.c', 'names/standard.c', 'names/suggestions.c',
  'values/arithmetic.c', 'values/conversions.c', 'values/literals.c', 'values/nodes.c',
  'values/promotions.c', 'values/templates.c', 'values/variables.c',
  'resolve/attributes.c', 'resolve/declarations.c', 'resolve/expressions.c', 'resolve/fields.c',
  'resolve/arguments.c', 'resolve/bases.c', 'resolve/indices.c', 'resolve/types.c',
  'shapes/checks.c', 'shapes/columns.c', 'shapes/cycles.c', 'shapes/extents.c', 'shapes/inputs.c',
  'shapes/containers.c', 'shapes/instances.c', 'shapes/shapes.c',
  'driver/compile.c', 'driver/lower.c',
)
