// With PyTorch installed, this is read for those of its headers that bring its whole host API. They take over ten
// seconds to compile, and need Python.h or cuBLAS. Kernels use only what follows, which is PyTorch's own.
#pragma once
#pragma clang system_header

#include <ATen/OpMathType.h>
#include <ATen/core/TensorAccessor.h>
#include <c10/macros/Macros.h>
#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>

namespace torch {
using namespace at;
}
