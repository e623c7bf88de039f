# harness/platform/windows builds these.
add_subject(native/rtl-capture "RtlCaptureStackBackTrace" PEER ONLY_ON windows)
add_subject(native/rtl-virtual-unwind "a loop over RtlVirtualUnwind" PEER ONLY_ON windows)
add_subject(native/stackwalk64 "dbghelp's StackWalk64" PEER ONLY_ON windows)
