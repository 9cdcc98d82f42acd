// What every OpenCL program may take for granted. clang declares the built-in functions itself, when they are named.
#pragma once
#pragma clang system_header

#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200
#define __KLSP_SINCE_2_0 1
#endif

// The device's version, which clang leaves to the driver.
#ifndef __OPENCL_VERSION__
#define __OPENCL_VERSION__ 300
#endif

// clang's table of built-ins looks for these two.
#ifndef __opencl_c_generic_address_space
#define __opencl_c_named_address_space_builtins 1
#endif
#if defined(cl_khr_subgroups) || defined(__opencl_c_subgroups) || defined(cl_intel_subgroups)
#define __opencl_subgroup_builtins 1
#endif

#include "types.h"
#include "numbers.h"
#include "images.h"

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

#define __kernel_exec(width, type) __kernel __attribute__((work_group_size_hint(width, 1, 1), vec_type_hint(type)))
#define kernel_exec __kernel_exec

#ifdef __OPENCL_CPP_VERSION__
#define NULL nullptr
extern "C" int printf(__constant const char *format, ...);
#else
#define NULL ((void *)0)
#if __OPENCL_C_VERSION__ >= 120
int printf(__constant const char *format, ...);
#endif
#endif

#ifdef __KLSP_SINCE_2_0
#include "runtime.h"
#endif
#ifdef cl_intel_subgroups
#include "intel.h"
#endif

// A program starts with every extension disabled, whatever the declarations above needed.
#pragma OPENCL EXTENSION all : disable
