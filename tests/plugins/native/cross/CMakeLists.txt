# The native frames and print_stack alone, which need no library and so are easy to cross-build.
cmake_minimum_required(VERSION 3.18)
project(print_stack LANGUAGES C ASM)

set(root "${CMAKE_CURRENT_SOURCE_DIR}/../../../..")
include("${root}/cmake/Architecture.cmake")
find_package(Threads REQUIRED)
include_directories("${root}/include")
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O2 -Wall -Wextra -Werror -fno-omit-frame-pointer ${FRAMECHECK_FRAME_FLAGS})

function(framecheck_module target path)
  add_library(${target} MODULE ${ARGN})
  get_filename_component(name "${path}" NAME)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME "${name}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/frames")
endfunction()

add_subdirectory("${root}/fixtures/native" native)
add_executable(print_stack ../print_stack.c "${root}/algorithms/native/innermost-outward.c")
target_link_libraries(print_stack PRIVATE framecheck_native_frames)
