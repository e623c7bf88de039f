# Runs print_stack, and writes to gdb.jsonl what gdb sees at each call of framecheck_capture.
set breakpoint pending on
set debuginfod enabled off
handle SIGUSR1 SIGILL SIGSEGV nostop noprint pass
python
import json

report = open("gdb.jsonl", "w", buffering=1)
passed = []


def is_readable(address):
    with open(f"/proc/{gdb.selected_inferior().pid}/maps") as maps:
        for span, modes in (line.split()[:2] for line in maps):
            start, end = (int(bound, 16) for bound in span.split("-"))
            if start <= address < end:
                return modes.startswith("r")
    return False


def describe(frame):
    symbols = frame.find_sal().symtab
    rbp = frame.read_register("rbp")
    rbp = None if rbp.is_optimized_out else int(rbp) % 2**64
    return {"pc": frame.pc(), "sp": int(frame.read_register("sp")), "name": frame.name() or "",
            "rbp": rbp, "rbp_readable": is_readable(rbp or 0),
            "library": gdb.solib_name(frame.pc()) or "",
            "producer": symbols and symbols.producer or "",
            "type": {gdb.INLINE_FRAME: "inline", gdb.SIGTRAMP_FRAME: "signal",
                     gdb.TAILCALL_FRAME: "tail"}.get(frame.type(), "normal")}


class Passed(gdb.Breakpoint):
    def stop(self):
        if self.location == "native_stack_run":
            passed.clear()
        else:
            passed.append(self.location)


class Capture(gdb.Breakpoint):
    def stop(self):
        frames, frame = [], gdb.newest_frame()
        while (frame := frame.older()) and len(frames) < 64:
            frames.append(describe(frame))
        print(json.dumps({"frames": frames, "passed": passed, "thread": gdb.selected_thread().num}),
              file=report)


for function in ("native_stack_run", "tail_1", "__cxa_throw", "__cxa_begin_catch"):
    Passed(function)
Capture("*framecheck_capture")
end
