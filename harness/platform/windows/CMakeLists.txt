# The driver and the subjects for Windows. It is a project of its own, as it has its own compiler.
cmake_minimum_required(VERSION 3.18)
project(framecheck_windows LANGUAGES C ASM)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../../.." ABSOLUTE)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include_directories("${root}" "${root}/include" "${root}/harness")
add_compile_definitions(_WIN32_WINNT=0x0602 __USE_MINGW_ANSI_STDIO=1)
add_compile_options(-O2 -gdwarf-4 -fno-omit-frame-pointer -fno-ipa-icf -fno-partial-inlining
  -Wall -Wextra -Wshadow $<$<BOOL:${FRAMECHECK_WERROR}>:-Werror>)
add_link_options(-static)

function(add_dll name folder)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${OUTPUT}/${folder}")
endfunction()

set(frames "${root}/fixtures/native")
file(GLOB sources CONFIGURE_DEPENDS driver/*.c frames/*.c frames/*.S)
add_executable(driver ${sources} "${frames}/plan.c" "${frames}/stack.c" "${frames}/trail.c")
set_target_properties(driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OUTPUT}")

file(GLOB compiled CONFIGURE_DEPENDS "${frames}/compiled/*.c")
set_source_files_properties("${frames}/compiled/tail.c" PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties("${frames}/compiled/no_fp.c" PROPERTIES
  COMPILE_OPTIONS -fomit-frame-pointer)
foreach(level O0 O2)
  add_library(compiled_${level} OBJECT ${compiled})
  target_compile_options(compiled_${level} PRIVATE -${level} -DNATIVE_VARIANT=${level})
  target_link_libraries(driver PRIVATE compiled_${level})
endforeach()
add_dll(frames . "${frames}/modules/library.c")

file(GLOB subjects CONFIGURE_DEPENDS "${root}/algorithms/windows/*.c")
foreach(source IN LISTS subjects)
  get_filename_component(name "${source}" NAME_WE)
  add_dll(${name} subjects/native "${source}")
  target_compile_options(${name} PRIVATE -fno-optimize-sibling-calls)
  target_link_libraries(${name} PRIVATE dbghelp)
endforeach()
