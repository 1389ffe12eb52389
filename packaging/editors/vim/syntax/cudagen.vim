" Vim syntax file for cudagen's descriptions of types
if exists('b:current_syntax')
  finish
endif

syntax keyword cudagenKeyword class enum extern struct template typedef union
syntax keyword cudagenQualifier const volatile restrict __restrict __restrict__
syntax keyword cudagenOperator sizeof
syntax keyword cudagenType void bool _Bool char short int long float double signed unsigned _Complex
syntax keyword cudagenConstant NULL nullptr true false
syntax match cudagenType '\v<\h\w*_t>'
syntax match cudagenType '\v<(u?(char|short|int|long|longlong)|float|double)[1-4]>'
syntax match cudagenType '\v<((__)?(half|nv_bfloat16)2?|cu(Float|Double)?Complex)>'

" These words can also name fields.
syntax match cudagenInclude '\v<import\ze\s*"'
syntax match cudagenKeyword '\v(<extern\s+)@<=scalar>'
syntax match cudagenOperator '\v(\[\s*)@<=(until\ze(\s+\w|\s*[(!'']))'
syntax match cudagenOperator '\v(\[\s*)@<=string\ze\s*\]'

syntax match cudagenName '\v(^(.*<(extern|struct|class)\s+|extern\s+template\s*\([^()]*\)\s*)?)@<=\h(\w|::)*\ze\s*(\([^()]*\)\s*)?(\@\w+\s*)?\<(\s|$)'
syntax match cudagenAttribute '@\h\w*'
syntax match cudagenNumber '\v(<\d|\.\d)(\w|\.|[eEpP]@<=[+-])*'
syntax match cudagenCharacter "\v'([^'\\]|\\.)+'"
syntax match cudagenString '"[^"]*"'
syntax match cudagenInclude '\v^\s*#\s*include>' nextgroup=cudagenHeader skipwhite
syntax match cudagenHeader '<[^>]*>' contained
syntax region cudagenComment start='//' end='$' contains=@Spell
syntax region cudagenComment start='/\*' end='\*/' contains=@Spell
syntax sync ccomment cudagenComment

highlight default link cudagenAttribute PreProc
highlight default link cudagenCharacter Character
highlight default link cudagenComment Comment
highlight default link cudagenConstant Constant
highlight default link cudagenHeader String
highlight default link cudagenInclude Include
highlight default link cudagenKeyword Keyword
highlight default link cudagenName Identifier
highlight default link cudagenNumber Number
highlight default link cudagenOperator Operator
highlight default link cudagenQualifier StorageClass
highlight default link cudagenString String
highlight default link cudagenType Type

let b:current_syntax = 'cudagen'
