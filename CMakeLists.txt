cmake_minimum_required(VERSION 3.18)
project(framecheck VERSION 0.1.0 DESCRIPTION "Tests and times backtrace capture" LANGUAGES C CXX ASM)

option(FRAMECHECK_WERROR "Treat warnings as errors" OFF)
option(FRAMECHECK_SANITIZE "Build the supervisor with ASan and UBSan" OFF)

include(cmake/Common.cmake)
add_subdirectory(support)
add_subdirectory(algorithms)
add_subdirectory(fixtures)
add_subdirectory(reports)
add_subdirectory(harness)
add_subdirectory(integrations)
