cmake_minimum_required(VERSION 3.18)
project(library_example CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(PROTEUS_PASS "libProteusPass.so" CACHE STRING "Proteus's pass plugin; empty to build without it")

add_library(scale OBJECT scale.cpp)
target_include_directories(scale SYSTEM PRIVATE include)
target_compile_options(scale PRIVATE "SHELL:-x cuda")
if(PROTEUS_PASS)
  # This is what Proteus's own `add_proteus(scale)` adds.
  target_compile_options(scale PRIVATE "-fpass-plugin=${PROTEUS_PASS}")
endif()
