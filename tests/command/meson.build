test('behaviour', find_program('behaviour'), args: cudagen, suite: 'command', timeout: 120)
