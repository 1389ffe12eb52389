cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

subdir('unit')
subdir('golden')
subdir('errors')
subdir('command')
subdir('roundtrip')
subdir('runtime')
subdir('gpu')
subdir('property')
subdir('install')
