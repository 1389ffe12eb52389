project('cudagen', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'buildtype=release',
    'default_library=static',
    'warning_level=3',
  ],
)

cc = meson.get_compiler('c')
strict_warnings = ['-Wconversion', '-Wshadow', '-Wundef', '-Wcast-qual']
add_project_arguments(strict_warnings, '-Wstrict-prototypes', '-Wmissing-prototypes', language: 'c')

subdir('runtime')
