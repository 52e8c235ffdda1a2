// Package child runs a program so that neither it, its descendants nor its
// temporary folder outlive this process, however this process ends.
//
// Each child has a guardian: the system's shell, waiting on a pipe that only we
// hold. If we die, the pipe closes and the guardian cleans up.
package child

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	keptLines      = 20
	removeAttempts = 50
	removePause    = 40 * time.Millisecond
)

// Process is a private temporary folder and the one program that runs in it.
type Process struct {
	// Dir is the folder. Stop removes it.
	Dir string

	guardian *exec.Cmd
	pipe     io.WriteCloser
	stop     func() error

	family  family
	pid     int
	output  *os.File
	exited  chan struct{}
	drained chan struct{}
	printed chan struct{}

	mu    sync.Mutex
	lines []string // the newest
	match []string
}

// New makes the folder, under parent or else the system's temporary folder.
// The caller must call Stop.
func New(parent string) (*Process, error) {
	dir, err := os.MkdirTemp(parent, "browserflow-")
	if err != nil {
		return nil, err
	}
	p := &Process{Dir: dir, guardian: guardianFor(dir)}
	p.stop = sync.OnceValue(p.cleanUp)
	if p.pipe, err = p.guardian.StdinPipe(); err == nil {
		err = p.guardian.Start()
	}
	if err != nil {
		_ = os.Remove(dir)
		return nil, fmt.Errorf("starting the clean-up shell: %w", err)
	}
	return p, nil
}

// Start starts the program, waits until it prints a line that matches ready, and
// returns the match and its groups. Its output goes nowhere but to Output.
func (p *Process) Start(ctx context.Context, cmd *exec.Cmd, ready *regexp.Regexp) ([]string, error) {
	output, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = writer, writer
	p.family, err = startFamily(cmd, p.pipe)
	writer.Close()
	if err != nil {
		output.Close()
		return nil, err
	}
	p.pid, p.output = cmd.Process.Pid, output
	p.exited, p.drained, p.printed = make(chan struct{}), make(chan struct{}), make(chan struct{})
	go p.readOutput(ready)
	go func() {
		defer close(p.exited)
		_ = cmd.Wait()
	}()

	select {
	case <-p.printed:
		return p.match, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-p.exited:
		_ = p.Stop() // Its last words are read by then.
		return nil, fmt.Errorf("it ended with %s: %s", cmd.ProcessState, p.Output())
	}
}

// Pid is the started program's process id.
func (p *Process) Pid() int { return p.pid }

// Exited is closed once the started program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Output is the last lines that the program printed.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.lines, "\n")
}

// Stop kills the program and its descendants, and removes the folder. It may be
// called again, but not during Start.
func (p *Process) Stop() error { return p.stop() }

func (p *Process) cleanUp() error {
	if p.exited != nil {
		p.family.kill()
		<-p.exited
		// A descendant that left the family, such as a crash reporter, may hold the pipe open.
		select {
		case <-p.drained:
		case <-time.After(time.Second):
		}
		p.output.Close()
		<-p.drained
	}
	// A dying process may still add a file or, on Windows, hold one open.
	err := os.RemoveAll(p.Dir)
	for attempt := 1; err != nil && attempt < removeAttempts; attempt++ {
		time.Sleep(removePause)
		err = os.RemoveAll(p.Dir)
	}
	_ = p.guardian.Process.Kill()
	_ = p.guardian.Wait()
	return err
}

// readOutput reads to the end, since a program blocks on a pipe that is full.
func (p *Process) readOutput(ready *regexp.Regexp) {
	defer close(p.drained)
	for reader := bufio.NewReader(p.output); ; {
		raw, _, err := reader.ReadLine()
		if err != nil {
			return
		}
		line := string(raw)
		p.mu.Lock()
		p.lines = append(p.lines[max(0, len(p.lines)+1-keptLines):], line)
		p.mu.Unlock()
		if p.match == nil {
			if p.match = ready.FindStringSubmatch(line); p.match != nil {
				close(p.printed)
			}
		}
	}
}
