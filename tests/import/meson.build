if have_import
  test('import', find_program('run'), args: [cudagen_import, cudagen, cc.cmd_array()], suite: 'import')
endif
