// Package soak proves that the server holds under load and faults. Everything runs on loopback,
// for a bounded time, and only the processes that these tests started are killed. It needs Linux.
package soak

import (
	"flag"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/apptest"
)

type args = apptest.Args

var seed = flag.Uint64("seed", 1, "chooses the faults, their moments and the calls")

// noAnswer stands for the code of a call whose connection broke.
const noAnswer = "no answer"

func TestMain(m *testing.M) { apptest.Main(m) }

// eventually reports whether a condition comes to hold.
func eventually(patience time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
