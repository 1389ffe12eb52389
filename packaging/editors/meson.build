if meson.is_subproject()
  subdir_done()
endif

foreach folder : ['ftdetect', 'syntax']
  install_data('vim' / folder / 'cudagen.vim', install_dir: get_option('datadir') / 'vim/vimfiles' / folder)
endforeach
install_subdir('vscode', install_dir: get_option('datadir') / 'cudagen')
