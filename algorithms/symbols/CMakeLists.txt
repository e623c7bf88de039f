add_subject(symbols/addr2line "GNU addr2line" PEER ON_REQUEST COMMAND addr2line)
add_subject(symbols/llvm "llvm-symbolizer" PEER ON_REQUEST COMMAND llvm-symbolizer)
add_subject(symbols/eu-addr2line "elfutils' addr2line" ON_REQUEST COMMAND eu-addr2line)
add_subject(symbols/gdb "gdb's blocks and line tables" ON_REQUEST COMMAND algorithms/symbols/gdb)
framecheck_data(gdb gdb_frames.py)

pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
add_subject(symbols/libdw "elfutils' dwarf_getscopes and dwfl_module_getsrc" PEER ON_REQUEST
  ADAPTER LIBRARIES PkgConfig::LIBDW)

include(CheckIncludeFile)
check_include_file(backtrace.h FRAMECHECK_HAS_LIBBACKTRACE)
if_installed(libbacktrace "${FRAMECHECK_HAS_LIBBACKTRACE}" "gcc's libbacktrace" backtrace)
add_subject(symbols/libbacktrace "libbacktrace's backtrace_pcinfo and backtrace_full" ON_REQUEST
  ADAPTER ${libbacktrace})

# These are mostly headers, so the user's compiler and flags choose the release.
add_subject(symbols/std-stacktrace "C++23's std::stacktrace, built by $CXX" ON_REQUEST LATE
  FLAGS -std=c++2b)
add_subject(symbols/boost "Boost.Stacktrace with its addr2line back end" ON_REQUEST LATE)
