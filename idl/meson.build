# A release archive carries what flex and bison write, so that it builds without them.
if import('fs').is_dir('generated')
  syntax_sources = files('generated/lexer.c', 'generated/parser.c')
  idl_include = include_directories('.', 'generated')
else
  syntax_sources = [
    custom_target(input: 'parser.y', output: ['parser.c', 'parser.h'],
      command: [find_program('bison', native: true), '-Wall', '--defines=@OUTPUT1@', '-o', '@OUTPUT0@', '@INPUT@']),
    custom_target(input: 'lexer.l', output: 'lexer.c',
      command: [find_program('flex', native: true), '-o', '@OUTPUT@', '@INPUT@']),
  ]
  idl_include = include_directories('.')
endif

idl_sources = syntax_sources + files(
  'arena.c', 'arithmetic.c', 'ast.c', 'attributes.c', 'builtins.c', 'checks.c', 'columns.c', 'comments.c',
  'compile.c', 'cycles.c', 'declarations.c', 'diagnostics.c', 'expressions.c', 'extents.c', 'fields.c',
  'conversions.c', 'promotions.c', 'indices.c', 'inputs.c', 'literals.c', 'model.c', 'names.c', 'shapes.c', 'slips.c', 'source.c', 'spelling.c',
  'suggestions.c', 'text.c', 'types.c',
)
