//go:build unix

package child

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// The guardian reads the family's id, then waits for the end of its input. It
// ignores the signals that a terminal or a service manager sends to everyone.
const guardianScript = `trap '' HUP INT TERM
read -r family && read -r _
[ -z "$family" ] || kill -s KILL -- "-$family"
rm -rf -- "$1"; sleep 1; rm -rf -- "$1"`

func guardianFor(dir string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", guardianScript, "browserflow-guardian", dir)
	cmd.Env = []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// family is a process group.
type family int

func startFamily(cmd *exec.Cmd, guardian io.Writer) (family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	fmt.Fprintln(guardian, cmd.Process.Pid)
	return family(cmd.Process.Pid), nil
}

func (f family) kill() { _ = syscall.Kill(-int(f), syscall.SIGKILL) }
