// A user's own capture. FAULT names the bug to plant in it.
package main

import (
	"os"
	"runtime"
	"strings"
)

func framecheck_capture(skip, count int) (taken []runtime.Frame) {
	fault := os.Getenv("FAULT")
	if fault == "wrong-skip" && skip > 1 {
		skip++
	}
	pcs := make([]uintptr, 4096)
	pcs = pcs[:runtime.Callers(skip+2, pcs)]
	afterSignal := false
	for all, more := runtime.CallersFrames(pcs), len(pcs) > 0; more && len(taken) != count; {
		var frame runtime.Frame
		frame, more = all.Next()
		if fault == "shifted-line" && afterSignal {
			frame.Line--
		}
		afterSignal = frame.Function == "runtime.sigpanic"
		inlined := frame.Func == nil && strings.HasPrefix(frame.Function, "main.m")
		if fault != "dropped-frame" || !inlined {
			taken = append(taken, frame)
		}
	}
	return taken
}
