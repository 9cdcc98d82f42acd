if exists('b:current_syntax')
  finish
endif

runtime! syntax/c.vim

syntax match openclQualifier /\v<%(__)?%(kernel|global|local|constant|private|generic|read_only|write_only|read_write)>/
syntax match openclType /\v<%(u?%(char|short|int|long)|half|float|double)%(2|3|4|8|16)>/
syntax match openclType /\v<%(image[123]d\w*_t|atomic_%(u?int|u?long|float|double|flag))>/
syntax keyword openclType uchar ushort uint ulong half pipe sampler_t event_t queue_t ndrange_t clk_event_t
syntax keyword openclType reserve_id_t cl_mem_fence_flags memory_order memory_scope
syntax match openclConstant /\v<%(CLK_\w+|memory_%(order|scope)_\w+|MAXFLOAT)>/
syntax keyword openclBarrier barrier work_group_barrier sub_group_barrier mem_fence read_mem_fence write_mem_fence
syntax match openclWorkItem /\v<get_%(%(global|local|group|sub_group|num|enqueued)_\w+|work_dim)>/

highlight default link openclQualifier StorageClass
highlight default link openclType Type
highlight default link openclConstant Constant
highlight default link openclBarrier Statement
highlight default link openclWorkItem Function

let b:current_syntax = 'opencl'
