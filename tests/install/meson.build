foreach editor : ['vim', 'vscode']
  test(editor, find_program('editors' / editor), suite: 'install', timeout: 120)
endforeach

foreach tool : ['cmake', 'git', 'make']
  if not find_program(tool, required: get_option('tests')).found()
    subdir_done()
  endif
endforeach

# They make their own builds, from a snapshot of the sources. tests/long-runs adds `conda`.
foreach name, script : {'install': 'run', 'from CMake': 'from-cmake', 'other MPI': 'other-mpi', 'Debian': 'debian'}
  test(name, find_program(meson.current_source_dir() / script),
    args: have_nvcc ? nvcc.full_path() : [],
    suite: 'install',
    timeout: 900,
    priority: 10,
  )
endforeach
