add_subject(native/full-then-slice "walks the whole stack to the heap, then copies the window")
add_subject(native/counted-skip "counts the frames, then walks again for the window")
add_subject(native/innermost-outward "walks outward once, and stops at the end of the window")

add_subject(native/frame-pointers "follows frame pointers while they are readable and rising")
add_subject(native/glibc "glibc's backtrace(3)" SYMBOL backtrace)
add_subject(native/libgcc "libgcc's _Unwind_Backtrace" PEER ADAPTER LIBRARIES gcc_s)

# Sets `variable` to the arguments of add_subject for a library that may be missing.
function(if_installed variable found package)
  if(found)
    set(${variable} LIBRARIES ${ARGN} PARENT_SCOPE)
  else()
    set(${variable} UNAVAILABLE "${package} was not installed when framecheck was built" PARENT_SCOPE)
  endif()
endfunction()

pkg_check_modules(LIBUNWIND QUIET IMPORTED_TARGET libunwind)
if_installed(libunwind "${LIBUNWIND_FOUND}" libunwind-dev PkgConfig::LIBUNWIND)
add_subject(native/libunwind-step "libunwind's unw_step" PEER ADAPTER ${libunwind})
add_subject(native/libunwind-backtrace "libunwind's unw_backtrace" ADAPTER SYMBOL unw_backtrace
  ${libunwind})

find_library(FRAMECHECK_LLVM_LIBUNWIND libunwind.so.1)
if_installed(llvm "${FRAMECHECK_LLVM_LIBUNWIND}" "LLVM's libunwind" "${FRAMECHECK_LLVM_LIBUNWIND}")
add_subject(native/llvm-libunwind "LLVM's _Unwind_Backtrace" PEER ADAPTER SOURCE native/libgcc
  ${llvm})

pkg_check_modules(ABSEIL QUIET IMPORTED_TARGET absl_stacktrace)
if_installed(abseil "${ABSEIL_FOUND}" libabsl-dev PkgConfig::ABSEIL)
add_subject(native/abseil "Abseil's GetStackTrace" ${abseil})

pkg_check_modules(LIBDW QUIET IMPORTED_TARGET libdw)
if_installed(libdw "${LIBDW_FOUND}" libdw-dev PkgConfig::LIBDW)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(libdw UNAVAILABLE "written for x86-64 only")
endif()
add_subject(native/libdw "elfutils' dwfl_getthread_frames" PEER ADAPTER ${libdw})

add_subject(native/fixed-buffer "allocates 65,535 entries for each capture" FAULTY_MODEL)
add_subject(native/skip-254 "returns nothing for a skip above 254" FAULTY_MODEL)
add_subject(native/loop-guard "takes true recursion for a loop" FAULTY_MODEL)
add_subject(native/fixed-skip-O0 "counts on its helper's frame, which is there at -O0"
  SOURCE native/fixed-skip FLAGS -O0)
add_subject(native/fixed-skip-O2 "counts on its helper's frame, which is inlined at -O2"
  SOURCE native/fixed-skip FAULTY_MODEL)
