# It makes its own builds, from a snapshot of the sources.
test('install', find_program('run'),
  args: have_nvcc ? nvcc.full_path() : [],
  suite: 'install',
  timeout: 600,
  priority: 10,
)
