# Only in a build that clang instruments for it, as tests/fuzz/run makes one.
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzz_compiler', 'fuzz_compiler.c', dependencies: compiler_dep,
    link_args: '-fsanitize=fuzzer')
endif
