transcript = find_program('transcript')
transcripts = []
foreach topic : ['attributes', 'classes', 'extents', 'imports', 'limits', 'names', 'syntax', 'text', 'types']
  transcripts += files(topic + '.txt')
  test(topic, transcript, args: [cudagen, transcripts[-1]], suite: 'errors', timeout: 120)
endforeach

# After a change that is meant to alter what cudagen writes or says. Then read the diff.
alias_target('refresh-golden',
  run_target('refresh-outputs', command: [golden_compare, '--refresh', cudagen]),
  run_target('refresh-errors', command: [transcript, '--refresh', cudagen, transcripts]),
)
