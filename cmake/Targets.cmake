# Builds for each target whose compiler is installed, into <resources>/targets/NAME.
include(ExternalProject)

function(add_target_project name source)
  ExternalProject_Add(framecheck_for_${name} SOURCE_DIR "${source}" PREFIX targets
    BINARY_DIR targets/${name} BUILD_ALWAYS ON
    CMAKE_ARGS "-DCMAKE_TOOLCHAIN_FILE=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/targets/${name}.cmake"
      -DFRAMECHECK_WERROR=${FRAMECHECK_WERROR} -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= ${ARGN})
endfunction()

find_program(FRAMECHECK_MINGW x86_64-w64-mingw32-gcc)
if(FRAMECHECK_MINGW)
  add_target_project(windows "${PROJECT_SOURCE_DIR}/harness/platform/windows"
    "-DOUTPUT=${FRAMECHECK_RESOURCES}/targets/windows" INSTALL_COMMAND true)
endif()

set(FRAMECHECK_ARM64 "${PROJECT_BINARY_DIR}/arm64" CACHE PATH "Where scripts/targets unpacks libraries")
find_program(FRAMECHECK_AARCH64_CXX aarch64-linux-gnu-g++)
if(FRAMECHECK_AARCH64_CXX AND EXISTS "${FRAMECHECK_ARM64}/packages" AND
   NOT FRAMECHECK_ARCHITECTURE STREQUAL "aarch64")
  set(make "${CMAKE_COMMAND}" --build . --target)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(make "$(MAKE)") # It shares the jobs of the outer build.
  endif()
  add_target_project(aarch64 "${PROJECT_SOURCE_DIR}" "-DFRAMECHECK_ARM64=${FRAMECHECK_ARM64}"
    BUILD_COMMAND ${make} framecheck_for_target
    INSTALL_COMMAND "${CMAKE_COMMAND}" "-DFROM=<BINARY_DIR>" "-DARM64=${FRAMECHECK_ARM64}"
      "-DTO=${FRAMECHECK_RESOURCES}/targets/aarch64"
      -P "${CMAKE_CURRENT_LIST_DIR}/targets/CopyAarch64.cmake")
endif()
