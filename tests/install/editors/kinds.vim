" Writes the lines of `expected` to $KINDS, with the kinds that Vim finds.
let s:same_as = {'': 'plain', 'character': 'string', 'header': 'string', 'include': 'import'}
let s:found = []
for s:line in readfile('expected')
  let [s:row, s:column, s:text] = matchlist(s:line, '\v(\d+):(\d+) (\S+)')[1:3]
  let s:kinds = []
  for s:offset in range(len(s:text))
    let s:kind = tolower(synIDattr(synID(s:row, s:column + s:offset + 1, 1), 'name')[len('cudagen'):])
    call add(s:kinds, get(s:same_as, s:kind, s:kind))
  endfor
  call add(s:found, printf('%s:%s %s %s', s:row, s:column,
        \ strpart(getline(s:row), s:column, len(s:text)), join(uniq(s:kinds))))
endfor
call writefile(s:found, $KINDS)
