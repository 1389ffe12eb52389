if have_import and have_cpp
  compilers = [' '.join(cc.cmd_array()), ' '.join(meson.get_compiler('cpp').cmd_array())]
  foreach name : ['kinds', 'guesses', 'sources', 'classes', 'compile_commands', 'check_and_update', 'large_inputs', 'mistakes']
    test('import_' + name, find_program('run'), args: [name, cudagen_import, cudagen, compilers],
      suite: 'import', timeout: 120)
  endforeach
endif
