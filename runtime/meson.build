runtime_dep = declare_dependency(include_directories: 'include')
