" MLIR, by the form of its tokens: there is no list of ops or keywords to fall behind a release.
if exists('b:current_syntax')
  finish
endif

syntax case match
syntax iskeyword @,48-57,_,$,.
syntax sync minlines=1

syntax keyword mlirKeyword attributes requires loc dense dense_resource sparse array affine_map affine_set strided
syntax keyword mlirKeyword bind built_in initializer spec_id cluster_size private public nested kernel to step else
syntax keyword mlirOp module return call
syntax keyword mlirBoolean true false unit
syntax keyword mlirType index none bf16 tf32 vector tensor memref complex tuple

" Of the patterns that match at one place, the last wins.
syntax match mlirEnum /\<\u\w*\>/
syntax match mlirOp /\<\h\w*\%(\.[[:alnum:]_$]\+\)\+/
syntax match mlirKey /\<\h[[:alnum:]_$.]*\ze\s*=/
syntax match mlirType /\<\%([su]\=i\d\+\|f\d\+\%(E\d\w*\)\=\)\>/
syntax match mlirNumber /-\=\<\d\+\%(\.\d*\%([eE][-+]\=\d\+\)\=\)\=/
syntax match mlirShape /\%(\%(\<\d\+\|[?*]\|\[\d\+\]\)x\)\+/ nextgroup=mlirElement
syntax match mlirElement /\l\w*/ contained
syntax match mlirNumber /\<0x\x\+\>/
syntax match mlirVersion /\<v\d\+\.\d\+\>/
syntax match mlirValue /%[[:alnum:]_$.-]\+\%(#\d\+\)\=/
syntax match mlirBlock /\^[[:alnum:]_$.-]\+/
syntax match mlirSymbol /@\%([[:alnum:]_$.-]\+\|"\%([^"\\]\|\\.\)*"\)/
syntax match mlirType /!\h[[:alnum:]_$.]*/
syntax match mlirAttribute /#\h[[:alnum:]_$.]*/
syntax region mlirString start=/"/ skip=/\\./ end=/"\|$/ contains=mlirEscape
syntax match mlirEscape /\\\%(\x\x\|[nt"\\]\)/ contained
syntax match mlirOp /"\h\w*\%(\.[[:alnum:]_$]\+\)\+"\ze(/
syntax match mlirComment "//.*" contains=mlirDirective,mlirTodo,@Spell
syntax match mlirDirective /\<\%(RUN:\|CHECK[[:upper:][:digit:]_-]*:\|expected-\%(error\|warning\|note\|remark\)\)/ contained
syntax match mlirTodo /\<\%(TODO\|FIXME\)/ contained

highlight default link mlirAttribute PreProc
highlight default link mlirBlock Label
highlight default link mlirBoolean Boolean
highlight default link mlirComment Comment
highlight default link mlirDirective SpecialComment
highlight default link mlirElement Type
highlight default link mlirEnum Constant
highlight default link mlirEscape SpecialChar
highlight default link mlirKey Special
highlight default link mlirKeyword Keyword
highlight default link mlirNumber Number
highlight default link mlirOp Statement
highlight default link mlirShape Number
highlight default link mlirString String
highlight default link mlirSymbol Function
highlight default link mlirTodo Todo
highlight default link mlirType Type
highlight default link mlirValue Identifier
highlight default link mlirVersion Constant

let b:current_syntax = 'mlir'
