# The programs that some of the tools in fixtures/tools run.
pkg_check_modules(LIBUNWIND_PTRACE QUIET IMPORTED_TARGET libunwind-ptrace libunwind-generic)
if(LIBUNWIND_PTRACE_FOUND)
  add_executable(framecheck_libunwind_ptrace libunwind-ptrace.c)
  target_link_libraries(framecheck_libunwind_ptrace PRIVATE PkgConfig::LIBUNWIND_PTRACE)
  target_compile_definitions(framecheck_libunwind_ptrace PRIVATE
    LIBUNWIND_VERSION="${LIBUNWIND_PTRACE_libunwind-ptrace_VERSION}")
  set_target_properties(framecheck_libunwind_ptrace PROPERTIES
    OUTPUT_NAME libunwind-ptrace RUNTIME_OUTPUT_DIRECTORY "${FRAMECHECK_RESOURCES}/tools")
endif()
