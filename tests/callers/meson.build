if not have_cpp
  subdir_done()
endif
callers_test = {'env': {'CUDAGEN_DEVICE': 'host'}, 'suite': 'callers', 'timeout': 300}

derived_code = custom_target(input: 'derived.idl', output: 'derived_cudagen.hpp',
  command: [cudagen, '--lang=c++', '-o', '@OUTDIR@', '@INPUT@'])
test('derived roots', executable('derived', 'derived.cpp', derived_code, dependencies: [runtime_dep, cmocka_dep]),
  kwargs: callers_test)

layouts_environment = environment({'CUDAGEN_DEVICE': 'host'})
layouts_environment.prepend('PKG_CONFIG_PATH', uninstalled_pkgconfig_folder)
test('layouts', find_program('layouts'),
  args: [
    cudagen, cc.cmd_array()[-1], meson.get_compiler('cpp').cmd_array()[-1],
    get_option('b_sanitize') != 'none' ? '-fsanitize=' + get_option('b_sanitize') : [],
  ],
  depends: runtime_library,
  kwargs: callers_test + {'env': layouts_environment},
)
