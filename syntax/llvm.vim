if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,.,$

" Of two matches at one place, the later one wins.
syntax match llvmModifier /\<[a-z_]\k*/
syntax match llvmType /\<i\d\+\>/
syntax keyword llvmType void ptr half bfloat float double fp128 x86_fp80 ppc_fp128 x86_amx label token metadata opaque
syntax keyword llvmConstant true false null none undef poison zeroinitializer
syntax keyword llvmInstruction ret br switch indirectbr invoke callbr resume unreachable call phi select landingpad
syntax keyword llvmInstruction catchswitch catchret catchpad cleanupret cleanuppad add fadd sub fsub mul fmul fneg udiv
syntax keyword llvmInstruction sdiv fdiv urem srem frem shl lshr ashr and or xor icmp fcmp freeze va_arg extractelement
syntax keyword llvmInstruction insertelement extractvalue insertvalue shufflevector alloca load store fence cmpxchg
syntax keyword llvmInstruction atomicrmw getelementptr trunc fptrunc zext sext fpext fptoui fptosi uitofp sitofp
syntax keyword llvmInstruction ptrtoint ptrtoaddr inttoptr bitcast addrspacecast
syntax match llvmNumber /\v-?<%(0x[0-9A-Fa-fKLMHR]+|\d+%(\.\d*)?%([eE][-+]?\d+)?)/
syntax match llvmString /[c!]\?"[^"]*"/
syntax match llvmLabel /\v^%([-0-9A-Za-z_$.]+|"[^"]*"):/
syntax match llvmGlobal /\v[@$]%([-0-9A-Za-z_$.]+|"[^"]*")/
syntax match llvmLocal /\v[%]%([-0-9A-Za-z_$.]+|"[^"]*")/
syntax match llvmMetadata /[!#][-0-9A-Za-z_$.]\+/
syntax match llvmComment /;.*/ contains=@Spell

highlight default link llvmModifier StorageClass
highlight default link llvmType Type
highlight default link llvmConstant Constant
highlight default link llvmInstruction Statement
highlight default link llvmNumber Number
highlight default link llvmString String
highlight default link llvmLabel Label
highlight default link llvmGlobal Function
highlight default link llvmLocal Identifier
highlight default link llvmMetadata PreProc
highlight default link llvmComment Comment

let b:current_syntax = 'llvm'
