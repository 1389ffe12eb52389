# Any compiler can check the harness, but only a build that clang instruments can run it.
fuzz_harness = static_library('fuzz_harness', 'fuzz_compiler.c', dependencies: compiler_dep)
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzz_compiler', link_whole: fuzz_harness, link_args: '-fsanitize=fuzzer')
endif

# A sanitizer's shadow memory would not fit under the cap.
if get_option('b_sanitize') == 'none'
  test('huge and deep files', find_program('limits'), args: cudagen, suite: 'limits', timeout: 240)
endif
