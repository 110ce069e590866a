// Profiles itself into cpu.pprof, and writes a heap and a mutex profile. The compiler inlines step.
package main

import (
	"os"
	"runtime/pprof"
	"time"
)

var sink uint64

func step(x uint64) uint64 { return x*x%1000003 + 1 }

//go:noinline
func heavy() {
	for i := 0; i < 300000; i++ {
		sink = step(sink)
	}
}

//go:noinline
func light() {
	for i := 0; i < 100000; i++ {
		sink = sink*sink%1000003 + 2
	}
}

func main() {
	file, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(file)
	for start := time.Now(); time.Since(start) < time.Second/2; {
		heavy()
		light()
	}
	pprof.StopCPUProfile()
	for _, name := range []string{"heap", "mutex", "goroutine"} {
		file, _ = os.Create(name + ".pprof")
		pprof.Lookup(name).WriteTo(file, 0)
	}
}
