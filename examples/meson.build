# The examples compile their checked-in generated code, as a user's project might.
# `ninja generate-examples` refreshes it.
if not have_cpp
  subdir_done()
endif

examples = {
  'heat': {'idl': 'plate', 'lang': 'c'},
  'matrix': {'idl': 'matrix', 'lang': 'c'},
  'pagerank': {'idl': 'graph', 'lang': 'c', 'sources': ['edge_list.cpp', 'graph.cpp']},
  'polynomial': {'idl': 'polynomial', 'lang': 'c++'},
  'private_pointer': {'idl': 'classes', 'lang': 'c++'},
  'ray_tracer': {'idl': 'world', 'lang': 'c++'},
  'scene': {'idl': 'scene', 'lang': 'c', 'kernels': 'bounds', 'sources': ['main.c', 'scene.c']},
  'struct_array': {'idl': 'table', 'lang': 'c++'},
  'trie': {'idl': 'trie', 'lang': 'c'},
}
if have_mpi
  examples += {'mpi': {'idl': 'tables', 'lang': 'c', 'kernels': 'lookup', 'sources': ['main.c']}}
endif

example_generators = []
example_programs = []
foreach name, example : examples
  folder = meson.current_source_dir() / name
  arguments = ['--lang=' + example['lang'], '-o', folder, folder / example['idl'] + '.idl']
  arguments += name == 'mpi' ? ['--mpi'] : []
  example_generators += run_target('generate-' + name, command: [cudagen, arguments])
  test(name + ' is up to date', cudagen, args: ['--check', arguments], suite: 'examples')

  kernels = name / example.get('kernels', name) + '.cu'
  if have_nvcc
    sources = [custom_target(input: kernels, output: name + '.o', kwargs: nvcc_object)]
  else
    sources = [configure_file(input: kernels, output: name + '.cpp', copy: true)]
  endif
  foreach source : example.get('sources', [])
    sources += name / source
  endforeach
  if example['lang'] == 'c'
    sources += name / example['idl'] + '_cudagen.c'
  endif

  program = executable(name, sources,
    include_directories: name,
    dependencies: [name == 'mpi' ? cudagen_mpi_dep : runtime_dep, have_nvcc ? cudart_dep : []],
    link_language: 'cpp',
  )
  example_programs += program
  if name == 'pagerank'
    pagerank = program
  endif
  foreach ranks : name == 'mpi' ? ['2', '4'] : ['']
    title = ranks == '' ? name : '@0@ on @1@ ranks'.format(name, ranks)
    runner = ranks == '' ? program : run_ranks
    run = {'args': ranks == '' ? [] : [ranks, program], 'timeout': 120}
    test(title, runner, env: {'CUDAGEN_DEVICE': 'host'}, kwargs: run,
      suite: ranks == '' ? 'examples' : ['examples', 'mpi'],
    )
    test(title + ' on a GPU', runner, env: {'CUDAGEN_DEVICE': 'cuda'}, kwargs: run, suite: 'gpu')
  endforeach
endforeach

alias_target('generate-examples', example_generators)
alias_target('example-programs', example_programs, cudagen)

test('pagerank reads edge lists', find_program('pagerank/test_edge_lists.sh'),
  args: pagerank,
  env: {'CUDAGEN_DEVICE': 'host'},
  suite: 'examples',
)
