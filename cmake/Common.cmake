# Settings and helpers that every folder's build shares.

include("${CMAKE_CURRENT_LIST_DIR}/Architecture.cmake")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Timings and frame layouts must not depend on the build type, ours or an enclosing project's.
foreach(language C CXX ASM)
  foreach(type DEBUG RELEASE RELWITHDEBINFO MINSIZEREL)
    set(CMAKE_${language}_FLAGS_${type} "")
  endforeach()
endforeach()
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  # Nor on that project's flags: a sanitiser or link-time optimisation would change the stacks.
  foreach(flags C CXX ASM EXE_LINKER MODULE_LINKER SHARED_LINKER)
    set(CMAKE_${flags}_FLAGS "")
  endforeach()
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_C_EXTENSIONS ON)
  foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS LINK_LIBRARIES)
    set_property(DIRECTORY PROPERTY ${property} "")
  endforeach()
endif()
# Valgrind 3.19 cannot read clang's DWARF 5.
add_compile_options(-pipe -O2 -gdwarf-4 -fno-omit-frame-pointer -Wall -Wextra -Wshadow)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>")
# An assertion names its file without the folder that it was built in.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>")
add_compile_definitions(_GNU_SOURCE)
if(FRAMECHECK_WERROR)
  add_compile_options(-Werror)
endif()
include_directories("${PROJECT_SOURCE_DIR}/include")

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# All that the program needs at run time. It is installed as it stands, as lib/framecheck.
set(FRAMECHECK_RESOURCES "${PROJECT_BINARY_DIR}/lib/framecheck")

# Only the supervisor is ever sanitised: ASan would add frames and time to a worker's captures.
function(framecheck_sanitize target)
  if(FRAMECHECK_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# For code whose speed matters less than that of a user's first build.
set(FRAMECHECK_QUICK_TO_COMPILE -Og -g1)

# Code that only the supervisor has.
function(framecheck_supervisor_only target)
  target_compile_options(${target} PRIVATE ${FRAMECHECK_QUICK_TO_COMPILE})
  framecheck_sanitize(${target})
endfunction()

# A static library that both programs use. NAME is the worker's, and NAME_checked the supervisor's,
# which is the same one unless that is sanitised.
function(framecheck_library name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  if(FRAMECHECK_SANITIZE)
    add_library(${name}_checked STATIC ${ARGN})
    target_include_directories(${name}_checked PUBLIC "${PROJECT_SOURCE_DIR}")
    framecheck_sanitize(${name}_checked)
  else()
    add_library(${name}_checked ALIAS ${name})
  endif()
endfunction()

# Sets `variable` to the C files of the given folders.
function(framecheck_sources variable)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# All that another build needs of this one, to have it as a target.
add_custom_target(framecheck_for_target)

# A library for dlopen, built as <resources>/<path>.so.
function(framecheck_module target path)
  get_filename_component(folder "${path}" DIRECTORY)
  get_filename_component(name "${path}" NAME)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME "${name}" LIBRARY_OUTPUT_DIRECTORY "${FRAMECHECK_RESOURCES}/${folder}")
  if(folder MATCHES "^(frames|subjects/(native|vm))$")
    add_dependencies(framecheck_for_target ${target})
  endif()
endfunction()

# Copies the files that match the patterns to the same relative paths among the resources.
function(framecheck_data)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  foreach(file IN LISTS files)
    configure_file("${PROJECT_SOURCE_DIR}/${file}" "${FRAMECHECK_RESOURCES}/${file}" COPYONLY)
  endforeach()
endfunction()
