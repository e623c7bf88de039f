# Copies what --target aarch64 runs: from the cross-build at FROM, and the libraries at ARM64, to TO.
set(resources "${FROM}/lib/framecheck")
set(libraries "${ARM64}/usr/lib/aarch64-linux-gnu")
file(COPY "${resources}/framecheck-worker" "${resources}/frames" DESTINATION "${TO}")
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
