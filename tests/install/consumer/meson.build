project('consumer', 'c')

cudagen_dep = dependency('cudagen')
cudagen = generator(find_program('cudagen', native: true),
  output: ['@BASENAME@_cudagen.c', '@BASENAME@_cudagen.h'],
  depfile: '@BASENAME@.d',
  arguments: ['@EXTRA_ARGS@', '-o', '@BUILD_DIR@', '--depfile', '@DEPFILE@', '@INPUT@'],
)

generated = cudagen.process('path.idl', 'types/point.idl',
  extra_args: ['-I', meson.current_source_dir() / 'types'],
)
executable('consumer', 'main.c', generated, dependencies: cudagen_dep)

foreach name, is_static : {'static': true, 'shared': false}
  executable(name, 'main.c', generated, dependencies: dependency('cudagen', static: is_static))
endforeach
