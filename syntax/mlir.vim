if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,.,$

syntax keyword mlirKeyword attributes loc fused callsite at to step dense array distinct affine_map affine_set
syntax keyword mlirKeyword private public nested kernel
syntax keyword mlirConstant true false unit unknown
syntax keyword mlirOperation module return
syntax match mlirNumber /\v-?<%(0x\x+|\d+%(\.\d*)?%([eE][-+]?\d+)?)/
syntax match mlirType /\v%(<|%([0-9?]x)@2<=)%([su]?i\d+|[bt]?f\d+\w*|index|none|memref|tensor|vector|tuple|complex)>/
syntax region mlirString start=/"/ skip=/\\./ end=/"/ oneline
syntax match mlirOperation /\v<[a-z_]\w*\.\k+|"\w+\.\k+"\ze\(/
syntax match mlirSymbol /\v[@]%(\k+|"[^"]*")/
syntax match mlirValue /\v[%][-0-9A-Za-z_$.]+%([#:]\d+)?/
syntax match mlirBlock /\^[-0-9A-Za-z_$.]\+/
syntax match mlirAlias /[!#]\k\+/
syntax match mlirComment "//.*" contains=@Spell

highlight default link mlirKeyword Keyword
highlight default link mlirConstant Constant
highlight default link mlirOperation Statement
highlight default link mlirNumber Number
highlight default link mlirType Type
highlight default link mlirString String
highlight default link mlirSymbol Function
highlight default link mlirValue Identifier
highlight default link mlirBlock Label
highlight default link mlirAlias PreProc
highlight default link mlirComment Comment

let b:current_syntax = 'mlir'
