foreach tool : ['cmake', 'git', 'make']
  if not find_program(tool, required: get_option('tests')).found()
    subdir_done()
  endif
endforeach

# It makes its own builds, from a snapshot of the sources.
test('install', find_program('run'),
  args: have_nvcc ? nvcc.full_path() : [],
  suite: 'install',
  timeout: 600,
  priority: 10,
)
