project('namesakes', 'c')

cudagen_dep = dependency('cudagen')
generate = {
  'output': ['@BASENAME@_cudagen.c', '@BASENAME@_cudagen.h'],
  'command': [find_program('cudagen', native: true), '-o', '@OUTDIR@', '@INPUT@'],
}
generated = [custom_target(input: 'both.idl', kwargs: generate)]
subdir('fluid')
subdir('solid')
executable('app', 'main.c', 'sender.c', generated, dependencies: cudagen_dep)
