package apptest

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const vitalsFormat = "vitals: %d bytes, %d goroutines\n"

// Vitals is what a process holds after a garbage collection.
type Vitals struct {
	// Bytes counts the live heap and the goroutines' stacks.
	Bytes, Goroutines int
}

// reportVitals answers each SIGHUP with a line in the log.
func reportVitals() (stop func()) {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGHUP)
	go func() {
		for range asked {
			// A pool's content lasts for one collection more.
			runtime.GC()
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			fmt.Fprintf(os.Stderr, vitalsFormat, memory.HeapAlloc+memory.StackInuse, runtime.NumGoroutine())
		}
	}()
	return func() {
		signal.Stop(asked)
		close(asked)
	}
}

// Vitals asks the process for its vitals.
func (p *Process) Vitals() (vitals Vitals) {
	p.t.Helper()
	before := len(p.Log())
	_ = p.command.Process.Signal(syscall.SIGHUP)
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for line := range strings.Lines(p.Log()[before:]) {
			if _, err := fmt.Sscanf(line, vitalsFormat, &vitals.Bytes, &vitals.Goroutines); err == nil {
				return vitals
			}
		}
	}
	p.t.Fatal("the process gave no vitals")
	return vitals
}
