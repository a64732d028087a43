" Syntax of tfsession profiles. Where two items start at one place, the later wins.

if exists('b:current_syntax')
  finish
endif
let s:cpoptions = &cpoptions
set cpoptions&vim

syntax iskeyword @,48-57,_
" A line that starts with `[` may be a header, or part of a list or a string.
syntax sync fromstart

let s:key = '\%([A-Za-z0-9_-]\+\|"\%([^"\\]\|\\.\)*"\|''[^'']*''\)'
let s:key_end = '[A-Za-z0-9_-]\@!'
let s:top_keys = '\%(tensorflow\|import\|vars\|profile\)' . s:key_end
let s:own_keys = '\%(extends\|abstract\|run\|devices\|gpu_memory\|vars\|require\|environment\|consumer\|formats\|package\|machines\|allow\|beside\)' . s:key_end
let s:header = '^\s*\[\[\=\s*'
let s:profile = 'profile\s*\.\s*'

" As in the compiler, a bracket that was left open ends at the next section or setting.
let s:next_section = '^\ze\s*\[\[\=\s*\%(profile\s*\.\|vars\s*\]\)'
let s:next_setting = '^\ze\s*' . s:key . '\%(\s*\.\s*' . s:key . '\)*\s*+\===\@!'

syntax match tfsessionComment /#.*/ contains=@Spell

" ---- Expressions ----

syntax cluster tfsessionExpression contains=tfsessionComment,tfsessionOperator,tfsessionAttribute,tfsessionEnum,
      \tfsessionFunction,tfsessionFact,tfsessionVariable,tfsessionDot,tfsessionBoolean,tfsessionUnset,
      \tfsessionKeyword,tfsessionNumber,tfsessionString,tfsessionBrackets,tfsessionTable

syntax match tfsessionOperator contained "[-+*/%~]\|[<>]=\=\|[=!]="
syntax match tfsessionAttribute contained /\h\w*/
syntax match tfsessionEnum contained /\u[A-Z0-9_]*\>/
syntax match tfsessionFunction contained /\h\w*\ze\s*(/
syntax match tfsessionFact contained /\%(gpus\|devices\)\>\|\%(cpu\|host\|rank\)\>\%(\s*\.\h\w*\)\=/
syntax match tfsessionVariable contained /vars\>\%(\s*\.\h\w*\)\=/
syntax match tfsessionDot contained /\.\%(\h\w*\)\=/ contains=tfsessionSelector
syntax match tfsessionSelector contained /\h\w*/
syntax keyword tfsessionBoolean contained true false
syntax keyword tfsessionUnset contained unset
syntax keyword tfsessionKeyword contained if then else and or not in

syntax keyword tfsessionNumber contained inf nan
syntax match tfsessionNumber contained /\d[0-9_]*\%(\.\d[0-9_]*\)\=\%([eE][+-]\=\d[0-9_]*\)\=/ nextgroup=tfsessionUnit
syntax match tfsessionNumber contained /0x\x[0-9A-Fa-f_]*\|0o\o[0-7_]*\|0b[01][01_]*/
syntax match tfsessionUnit contained /\a\+\|%/

syntax match tfsessionEscape contained /\\\%(x\x\{2}\|u\x\{4}\|U\x\{8}\|.\|$\)/
syntax region tfsessionString contained start=/"/ end=/"\|$/ contains=tfsessionEscape
syntax region tfsessionString contained start=/'/ end=/'\|$/
syntax region tfsessionString contained start=/"""/ end=/"\{3,5}/ contains=tfsessionEscape
syntax region tfsessionString contained start=/'''/ end=/'\{3,5}/

execute 'syntax region tfsessionBrackets contained matchgroup=tfsessionBracket start=/[[(]/ end=/[])]/'
      \ 'end=/' . s:next_section . '/ end=/' . s:next_setting . '/ contains=@tfsessionExpression'
execute 'syntax region tfsessionTable contained matchgroup=tfsessionBracket start=/{/ end=/}/'
      \ 'end=/' . s:next_section . '/ contains=tfsessionComment,tfsessionKey,tfsessionTableValue'
execute 'syntax region tfsessionTableValue contained matchgroup=tfsessionOperator start=/+\==/ end=/\ze[,}]/'
      \ 'end=/' . s:next_section . '/ end=/' . s:next_setting . '/ contains=@tfsessionExpression'

" ---- Settings ----

execute 'syntax match tfsessionKey /' . s:key . '/'
execute 'syntax match tfsessionTopKey /^\s*' . s:top_keys . '/'
execute 'syntax match tfsessionOwnKey contained /^\s*' . s:own_keys . '/'
syntax region tfsessionValue matchgroup=tfsessionOperator start=/+\==/ end=/$\|^/ contains=@tfsessionExpression

" ---- Sections ----

syntax cluster tfsessionSection contains=tfsessionHeader,tfsessionComment,tfsessionKey,tfsessionValue

syntax region tfsessionSection start=/^\s*\[/ end=/^\ze\s*\[/ contains=@tfsessionSection
execute 'syntax region tfsessionProfile start=/^\s*\[\ze\s*' . s:profile . s:key . s:key_end . '\s*\%(\]\|if\>\)/'
      \ 'end=/^\ze\s*\[/ contains=@tfsessionSection,tfsessionOwnKey'

syntax region tfsessionHeader contained matchgroup=tfsessionBracket start=/^\s*\[\[\=/ end=/\]\]\=\|$\|^/
      \ contains=tfsessionComment,tfsessionKey,tfsessionHeaderKey,tfsessionProfileName,tfsessionCondition
execute 'syntax match tfsessionHeaderKey contained /\%(' . s:header . '\)\@<=\%(profile\|vars\)' . s:key_end . '/'
execute 'syntax match tfsessionProfileName contained /\%(' . s:header . s:profile . '\)\@<=' . s:key . '/'
execute 'syntax match tfsessionHeaderKey contained /\%(' . s:header . s:profile . s:key . '\s*\.\s*\)\@<=' . s:own_keys . '/'
execute 'syntax region tfsessionCondition contained matchgroup=tfsessionGuard start=/\%([^[. \t]\s*\)\@<=\<if\>/'
      \ 'end=/\ze\]/ end=/' . s:next_section . '/ end=/' . s:next_setting . '/ contains=@tfsessionExpression'

highlight default link tfsessionComment Comment
highlight default link tfsessionOperator Operator
highlight default link tfsessionKeyword Conditional
highlight default link tfsessionString String
highlight default link tfsessionEscape SpecialChar
highlight default link tfsessionNumber Number
highlight default link tfsessionUnit Type
highlight default link tfsessionBoolean Boolean
highlight default link tfsessionUnset Constant
highlight default link tfsessionEnum Constant
highlight default link tfsessionFunction Function
highlight default link tfsessionSelector Function
highlight default link tfsessionFact Special
highlight default link tfsessionKey Identifier
highlight default link tfsessionOwnKey Keyword
highlight default link tfsessionTopKey tfsessionOwnKey
highlight default link tfsessionHeaderKey tfsessionOwnKey
highlight default link tfsessionProfileName Title
highlight default link tfsessionGuard PreCondit

let b:current_syntax = 'tfsession'
let &cpoptions = s:cpoptions
unlet s:cpoptions
