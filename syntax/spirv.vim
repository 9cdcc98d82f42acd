if exists('b:current_syntax')
  finish
endif

syntax match spirvNumber /\v[-!]?<%(0x[0-9A-Fa-f.]+%(p[-+]?\d+)?|\d+%(\.\d*)?%([eE][-+]?\d+)?)>/
syntax match spirvEnumerant /\<\d\?\u\w*/
syntax match spirvInstruction /\<Op\u\w*/
syntax match spirvType /\<OpType\w\+/
syntax match spirvId /%[-0-9A-Za-z_.]\+/
syntax region spirvString start=/"/ skip=/\\./ end=/"/
syntax match spirvComment /;.*/ contains=@Spell

highlight default link spirvNumber Number
highlight default link spirvEnumerant Constant
highlight default link spirvInstruction Statement
highlight default link spirvType Type
highlight default link spirvId Identifier
highlight default link spirvString String
highlight default link spirvComment Comment

let b:current_syntax = 'spirv'
