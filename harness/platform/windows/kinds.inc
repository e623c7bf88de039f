/* The kinds of frame on Windows, for the worker and the driver alike. Each includes this with its own
 * KIND(ABOUT, FRAME), whose arguments are the members of an fc_kind and of a native_kind. */

#define COPIED .attributes = FC_SAME | NATIVE_O2, .visible = 1
#define IN_ASSEMBLY .attributes = FC_SAME, .visible = 1, .bytes = 96
/* The dispatcher keeps several copies of the context on the stack. */
#define IN_EXCEPTION .visible = 6, .most = 100, .bytes = 16 << 10
#define ON_NEW_STACK .visible = 1, .most = 8, .bytes = 1024, .starts_stack = true

KIND(("plain", "an ordinary C function", COPIED, .bytes = 96), COMPILED(plain, NATIVE_PLAIN_COPIES))
KIND(("tail", "a tail call, which leaves no frame", .attributes = FC_SAME | NATIVE_O2),
     COMPILED(tail, NATIVE_COPIES))
KIND(("inline", "an inlined call, which leaves no frame", .attributes = NATIVE_O2, .bytes = 128),
     COMPILED(inlining, NATIVE_COPIES))
KIND(("vla", "holds a variable-length array and alloca memory", COPIED, .bytes = 384),
     COMPILED(vla, NATIVE_COPIES), .default_bytes = 40)
KIND(("aligned", "holds an over-aligned local and a variable-length array", COPIED, .bytes = 512),
     COMPILED(aligned, NATIVE_COPIES), .default_bytes = 40)
KIND(("big", "holds this many bytes, which it probes; 200,000 with no number",
      .attributes = FC_SAME | FC_NUMBERED | NATIVE_O2, .visible = 1, .most = 100, .bytes = 200200,
      .number_is_bytes = true, .largest_number = 128 << 20, .numbers = {5000, 66000, 1100000}),
     COMPILED(big, NATIVE_COPIES), .default_bytes = 200000)
KIND(("noreturn", "ends with a call that never returns", .attributes = NATIVE_O2, .visible = 3,
      .most = 1000, .bytes = 768),
     COMPILED(noreturn, 1))
KIND(("epilogues", "makes its call after code that returns early", COPIED, .bytes = 128),
     COMPILED(epilogues, NATIVE_COPIES))
KIND(("no-fp", "compiled without a frame pointer, as most code for Windows is", COPIED, .bytes = 96),
     COMPILED(no_fp, NATIVE_COPIES))
KIND(("library", "in a DLL that is loaded after the subject", IN_ASSEMBLY), LOADED(load_library))
KIND(("probed", "has a fixed size of 8 KiB, and a stack probe in its prologue", .attributes = FC_SAME,
      .visible = 1, .most = 1000, .bytes = 8400),
     TABLE(probed))
KIND(("probed-far", "the same with 600 KiB, which takes the longest unwind code",
      .attributes = FC_SAME, .visible = 1, .most = 20, .bytes = 615000),
     TABLE(probed_far))
KIND(("saved-xmm", "saves floating-point registers", IN_ASSEMBLY), TABLE(saved_xmm))
KIND(("chained", "calls from a part whose unwind information is chained", IN_ASSEMBLY),
     TABLE(chained))
KIND(("registered", "generated code whose table was given to RtlAddFunctionTable", IN_ASSEMBLY),
     LOADED(load_registered))
KIND(("jit", "generated code with no unwind table", IN_ASSEMBLY), LOADED(load_jit))
KIND(("trap", "the vectored handler of an illegal instruction", IN_EXCEPTION),
     .only = exception_trap_frame)
KIND(("handler", "a function's own handler of such an exception", IN_EXCEPTION),
     .only = exception_handler_frame)
KIND(("filter", "the filter of an __except block", IN_EXCEPTION), .only = exception_filter_frame)
KIND(("thread", "a new thread, where the backtrace ends", ON_NEW_STACK), .only = stacks_thread_frame,
     .switches_stack = true)
KIND(("fiber", "a fiber, where the backtrace ends", ON_NEW_STACK), .only = stacks_fiber_frame,
     .switches_stack = true)
