// Package apptest runs browserflow as a process, and calls it as its users do.
// The process is the test binary itself, so it has the race detector whenever
// the tests do, and it checks for leaked goroutines when it stops.
package apptest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/app"
	"github.com/browserflow/browserflow/internal/testbed"
	"go.uber.org/goleak"
)

const (
	asProgram = "BROWSERFLOW_TEST_AS_PROGRAM"
	// exitLeaked is a status that the program itself never uses.
	exitLeaked = 70
	// Patience is how long a test waits for what should happen at once, on a loaded machine.
	Patience = time.Minute
)

// Main is the TestMain of a package that uses this one.
func Main(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		testbed.Main(m, idleConnections...)
		return
	}
	stopReporting := reportVitals()
	status := app.Main(os.Args[1:])
	stopReporting()
	if err := goleak.Find(append(idleConnections,
		goleak.IgnoreAnyFunction("github.com/browserflow/browserflow/internal/mcpserver.(*stdioConnection).readLines"),
	)...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = exitLeaked
	}
	os.Exit(status)
}

// idleConnections are those that net/http keeps for reuse.
var idleConnections = []goleak.Option{
	goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"),
	goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
}

// Command is browserflow with these arguments and a data folder of its own,
// unless they give --data-dir. It uses the testbed's Grid, if tests run on one.
func Command(t testing.TB, arguments ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(self, arguments...)
	command.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0",
		"BROWSERFLOW_DATA_DIR="+t.TempDir(), "BROWSERFLOW_GRID_URL="+testbed.GridURL(t),
		"BROWSERFLOW_LOCAL_DOWNLOAD=false", "BROWSERFLOW_LOCAL_SPARE=false")
	return command
}

// Process is a running browserflow.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	exited  chan struct{}
	exitErr error

	mu     sync.Mutex
	log    strings.Builder
	killed bool
}

// start runs the command until the test ends, and then expects a clean stop.
func start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, command: command, exited: make(chan struct{})}
	command.Stderr = p
	if command.Stdout == nil {
		command.Stdout = p
	}
	command.WaitDelay = time.Second
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		p.exitErr = command.Wait()
		close(p.exited)
	}()
	t.Cleanup(p.Stop)
	return p
}

func (p *Process) Write(output []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(output)
}

// Log is all that the process has printed, apart from MCP over stdio.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// PID is the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Kill is kill -9.
func (p *Process) Kill() {
	p.mu.Lock()
	p.killed = true
	p.mu.Unlock()
	_ = p.command.Process.Kill()
	<-p.exited
}

// Stop asks the process to stop, and fails the test on a race, a panic, a leak or a hang.
func (p *Process) Stop() {
	p.t.Helper()
	_ = p.command.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(Patience):
		_ = p.command.Process.Signal(syscall.SIGQUIT)
		<-p.exited
	}
	log := p.Log()
	p.mu.Lock()
	defer p.mu.Unlock()
	clean := p.exitErr == nil || p.killed || errors.Is(p.exitErr, exec.ErrWaitDelay)
	if !clean || strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic: ") {
		p.t.Errorf("browserflow ended with %v:\n%s", p.exitErr, log[max(0, len(log)-20_000):])
	}
}
