"""The symbols that no library needs to define, since drivers and compilers supply them."""

import re

from kernel_lsp.areas.builtin.mangling import base_name

_FROM_THE_DRIVER = re.compile(
    r"""llvm\..* | __spirv_.* | __builtin_.* | (intel|amd|arm|qcom|img)_.*
    | v?printf | __printf\w* | __translate_sampler_initializer | __to_(global|local|private)
    | __(enqueue_kernel|get_kernel|get_pipe)_\w+ | __\w*_pipe(_\d+)*
    | get_(work_dim | (global|local|group)_id | (global|local|enqueued_local)_size | num_groups | global_offset)
    | get_((global|local)_linear_id | (max_)?sub_group_size | (enqueued_)?num_sub_groups | sub_group_(local_)?id)
    | (work_group_|sub_group_)?barrier | (read_|write_)?mem_fence
    | __nvvm_reflect\w* | __oclc_\w+ | __assertfail
    | _*pocl[._].* | _(local|group|global|num|work|printf)_\w+
    """,
    re.VERBOSE,
)


def is_from_the_driver(symbol: str) -> bool:
    return bool(_FROM_THE_DRIVER.fullmatch(base_name(symbol)))
