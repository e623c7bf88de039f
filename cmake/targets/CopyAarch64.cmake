# Copies what --target aarch64 runs: from the cross-build at FROM, and the libraries at ARM64, to TO.
set(resources "${FROM}/lib/framecheck")
set(libraries "${ARM64}/usr/lib/aarch64-linux-gnu")
file(COPY "${resources}/frames" DESTINATION "${TO}")
# In a program with no .debug_frame, libunwind reads /proc/self/maps for each address that it has not
# cached, and that takes qemu-user milliseconds. So the worker gets one that holds only its end mark.
if("${resources}/framecheck-worker" IS_NEWER_THAN "${TO}/framecheck-worker")
  execute_process(COMMAND head -c 8 /dev/zero OUTPUT_FILE "${FROM}/end-mark")
  execute_process(COMMAND aarch64-linux-gnu-objcopy --add-section ".debug_frame=${FROM}/end-mark"
    "${resources}/framecheck-worker" "${TO}/framecheck-worker" RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "cannot copy the worker for aarch64")
  endif()
endif()
file(COPY "${resources}/subjects/native" "${resources}/subjects/vm" DESTINATION "${TO}/subjects")

# The versions of the subjects are read from the pkg-config files, and from the name of LLVM's folder.
foreach(name jansson pcre2-8 lzma unwind absl_stacktrace absl_debugging_internal
             absl_raw_logging_internal)
  file(GLOB files "${libraries}/lib${name}.so*")
  file(COPY ${files} DESTINATION "${TO}/lib")
endforeach()
file(COPY "${libraries}/pkgconfig/libunwind.pc" "${libraries}/pkgconfig/absl_stacktrace.pc"
  DESTINATION "${TO}/lib/pkgconfig")
file(GLOB llvm "${ARM64}/usr/lib/llvm-*")
file(COPY ${llvm} DESTINATION "${TO}")

# For plug-ins that call libunwind.
file(GLOB headers "${ARM64}/usr/include/aarch64-linux-gnu/libunwind*.h")
file(COPY ${headers} DESTINATION "${TO}/include")
