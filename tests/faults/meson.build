wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'posix_memalign', 'free', 'tsearch',
    'mmap64', 'munmap', 'pthread_create', 'pthread_join', 'cudagen_host_device']
  wrapped += '-Wl,--wrap=' + name
endforeach

failing_requests = executable('failing_requests', 'injection.c', 'main.c',
  dependencies: trial_deps['few'],
  include_directories: '../../runtime',
  link_args: wrapped,
)

test('failures in small heaps', failing_requests, args: ['0', '24', '2000', '0'], suite: 'faults',
  timeout: 240)
test('failures in growing heaps', failing_requests, args: ['0', '12', '2000', '0', 'grow'],
  suite: 'faults', timeout: 240)
# This heap has a push whose pointer arrives although the wait for it fails.
test('failures after a push', failing_requests, args: ['90', '1', '4000', '0'], suite: 'faults',
  timeout: 240)
test('failures in a large heap', failing_requests, args: ['4', '1', '1500000', '200'],
  suite: 'faults', timeout: 240)
