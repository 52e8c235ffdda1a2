package bidi

import (
	"errors"
	"fmt"
)

var (
	// ErrClosed means that the connection ended. The command may have run.
	ErrClosed = errors.New("the connection to the browser is closed")
	// ErrNotSent is the ErrClosed of a command that surely did not run.
	ErrNotSent = fmt.Errorf("not sent: %w", ErrClosed)
	// ErrTooLarge means that a reply was skipped for its size. The connection goes on.
	ErrTooLarge = fmt.Errorf("the browser's reply is larger than %d MiB", maxFrameBytes>>20)
	// ErrUnreadable means that a reply is not JSON, or is nested too deeply. The connection goes on.
	ErrUnreadable = errors.New("the browser's reply cannot be read")
)

// Error is the browser's refusal of a command.
type Error struct {
	Method string
	// Code is the protocol's name for the cause, such as "no such frame".
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Method + ": " + e.Code + ": " + e.Message }

// Code returns the protocol's name for the cause of err, or "" if the browser did not refuse.
func Code(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}
