"""The compiler flags that may reach clang: those that change what a source means, and can do nothing else.

Each must be known to both libclang and the clang driver, since an unknown flag costs the whole parse. Values are
matched too, because clang reads any argument that starts with `@` as a response file.
"""

import re

# Spellings of flags that take a path, each with the one that clang gets.
PATH_FLAGS = {
    "--include-directory": "-I",
    "--include-path": "-I",
    "--system-include": "-isystem",
    "--pre-include": "-include",
    "--include": "-include",
    "--imacros": "-imacros",
    **{flag: flag for flag in ("-I", "-F", "-isystem", "-iquote", "-idirafter", "-iframework", "-isysroot")},
    **{flag: flag for flag in ("-include", "-imacros")},
    **{flag: f"{flag}=" for flag in ("--sysroot", "--gcc-toolchain", "--cuda-path", "--rocm-path", "--hip-path")},
}
MACRO_FLAGS = {"-D": "-D", "--define-macro": "-D", "-U": "-U", "--undefine-macro": "-U"}
MACRO = re.compile(r"[A-Za-z_$][\w$]*([(=].*)?", re.DOTALL)

# Dropped together with the next word, which could pass for a flag.
TAKES_A_VALUE = re.compile(
    r"""-o | --output(-file)? | -M[FTQJ] | -mllvm | -include-pch | -ivfsoverlay | -ccbin | --compiler-bindir | --config
    | -X(linker|assembler|analyzer|ptxas|nvlink|fatbin|cudafe|cicc|cuda-\w+|arch_\w+|offload-\S+|openmp-target\S*)
    | -Xarchive | -odir | --output-directory | --dependency-(output|target-name) | --?keep-dir | --?run-args
    | --(ptxas|linker|nvlink|archive)-options | -load | -(add-)?plugin | -plugin-arg-\S+
    | -dependency-file | -isystem-after
    """,
    re.VERBOSE,
)

PLAIN = re.compile(
    r"""-ansi | -pthread | -undef | -trigraphs | -nostdinc(\+\+)? | -nostdlibinc | -stdlib=lib(std)?c\+\+
    | -Wno-[\w+=-]+
    | -f(no-)?( exceptions | cxx-exceptions | rtti | (un)?signed-char | short-enums | short-wchar | char8_t | builtin
        | ms-extensions | declspec | gnu-keywords | gnu89-inline | asm | blocks | operator-names | access-control
        | dollars-in-identifiers | elide-constructors | threadsafe-statics | sized-deallocation | aligned-allocation
        | aligned-new | delayed-template-parsing | coroutines | common | wrapv | strict-aliasing | fast-math
        | finite-math-only | math-errno | gpu-rdc | cuda-rdc | gpu-defer-diag | gpu-allow-device-init | cuda-short-ptr
        | cuda-host-device-constexpr | hip-new-launch-api | openmp | openmp-simd | pic | PIC | pie | PIE )
    | -ffreestanding | -fenable-matrix | -fexperimental-library | -fpack-struct(=(1|2|4|8|16))?
    | -f(template-depth|constexpr-depth|constexpr-steps|bracket-depth)=\d{1,9}
    | -fvisibility=(default|hidden|protected) | -fvisibility-inlines-hidden
    | -m(32|64) | -mlong-double-(64|80|128)
    | -m(no-)?( sse[23]? | ssse3 | sse4(\.[12])? | avx2? | avx512(f|bw|cd|dq|vl) | fma | f16c | bmi2? | popcnt | aes )
    | -march=( native | x86-64(-v[234])? | nehalem | (sandy|ivy)bridge | haswell | broadwell | skylake(-avx512)?
        | cascadelake | icelake-(client|server) | sapphirerapids | alderlake | znver[1-4]
        | armv8(\.[1-9])?-a | armv9-a )
    | -cl-std=(?i:cl(1\.[012]|2\.0|3\.0|c\+\+(1\.0|2021)?))
    | -cl-(single-precision-constant|fast-relaxed-math|finite-math-only|uniform-work-group-size)
    | -cl-(mad-enable|no-signed-zeros|unsafe-math-optimizations|denorms-are-zero|fp32-correctly-rounded-divide-sqrt)
    | -cl-opt-disable | -cl-ext=[-+]\w+(,[-+]\w+)*
    """,
    re.VERBOSE,
)

# Passed on for OpenCL alone. `-Werror` is left out, since an error would cost the IR.
WARNING = re.compile(r"-w|-W(?!error|fatal|no-)[a-z][\w+-]+")

C_STANDARD = re.compile(r"(c|gnu)(89|90|99|9x|11|1x|17|18|23|2x)|iso9899:(1990|199409|1999|2011|2017|2018)")
CPP_STANDARD = re.compile(r"(c|gnu)\+\+(98|03|0x|11|1y|14|1z|17|2a|20|2b|23|2c|26)")
OPTIMIZATION = re.compile(r"-O(\d*|[sgz]|fast)")
TRIPLE = re.compile(r"\w+(-[\w.]*)*")
GPU_ARCH = re.compile(r"(?:sm|compute|lto)_(\d+[af]?)|(gfx[0-9a-f]+(?:(?:-\d)?-generic)?)")
