package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswersWait is how long calls may go on after the client's input has
// ended, so that requests piped in from a file get their answers.
const lastAnswersWait = 5 * time.Second

// Stdio serves one client, in one workspace, until its input or ctx ends.
func (s *Server) Stdio(ctx context.Context, in io.Reader, out io.Writer, caller caps.Caller, workspace string) error {
	s.stdio = &stdioConnection{
		who: identity{caller, workspace}, out: out,
		lines: make(chan []byte), progress: make(chan struct{}, 1), closed: make(chan struct{}),
		unanswered: map[jsonrpc.ID]bool{},
	}
	// A read of standard input cannot be interrupted, so this goroutine ends with the process.
	go s.stdio.readLines(in)
	defer context.AfterFunc(ctx, s.cancelCalls)()
	err := s.mcp.Run(ctx, s.stdio)
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// stdioConnection differs from the SDK's in two ways: a line that is not a
// message gets an error and does not end the server, and tool calls reach their
// queue in the order that they were sent.
type stdioConnection struct {
	who       identity
	lines     chan []byte // an empty line stands for one that was too long
	progress  chan struct{}
	closed    chan struct{}
	closeOnce sync.Once

	writing sync.Mutex
	out     io.Writer

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]bool
	unqueued   jsonrpc.ID // the tool call that has yet to take its place in line
}

func (c *stdioConnection) readLines(in io.Reader) {
	defer close(c.lines)
	reader := bufio.NewReader(in)
	for {
		var line []byte
		length, err := 0, bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			part, err = reader.ReadSlice('\n')
			if length += len(part); length <= args.MaxUploadRequestBytes {
				line = append(line, part...)
			}
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if length > args.MaxUploadRequestBytes {
			c.lines <- nil
		} else if len(line) > 0 {
			c.lines <- line
		}
		if err != nil {
			return
		}
	}
}

func (c *stdioConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	c.await(ctx, func() bool { return !c.unqueued.IsValid() })
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-c.closed:
			return nil, io.EOF
		case line, more := <-c.lines:
			if !more {
				ctx, cancel := context.WithTimeout(ctx, lastAnswersWait)
				c.await(ctx, func() bool { return len(c.unanswered) == 0 })
				cancel()
				return nil, io.EOF
			}
			if message, err := jsonrpc.DecodeMessage(line); err == nil {
				c.expectAnswer(message)
				return message, nil
			}
			if err := c.refuse(line); err != nil {
				return nil, err
			}
		}
	}
}

func (c *stdioConnection) refuse(line []byte) error {
	var refusal error = fault.New(fault.InvalidArgument, "That line is not a JSON-RPC message. Send one JSON object a line.")
	if line == nil {
		refusal = args.TooLarge(caps.UploadFile)
	}
	return c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q,"data":%s}}`,
		jsonrpc.CodeParseError, refusal.Error(), failure(refusal)))
}

func (c *stdioConnection) expectAnswer(message jsonrpc.Message) {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.update(func() {
			// The SDK never answers a second request with an id that is in use.
			if request.Method == "tools/call" && !c.unanswered[request.ID] {
				c.unqueued = request.ID
			}
			c.unanswered[request.ID] = true
		})
	}
}

// admit lets Read go on, now that the call has its place in line.
func (c *stdioConnection) admit(id jsonrpc.ID) {
	c.update(func() {
		if c.unqueued == id {
			c.unqueued = jsonrpc.ID{}
		}
	})
}

func (c *stdioConnection) update(change func()) {
	c.mu.Lock()
	change()
	c.mu.Unlock()
	select {
	case c.progress <- struct{}{}:
	default:
	}
}

func (c *stdioConnection) await(ctx context.Context, holds func() bool) {
	for {
		c.mu.Lock()
		done := holds()
		c.mu.Unlock()
		if done {
			return
		}
		select {
		case <-c.progress:
		case <-c.closed:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (c *stdioConnection) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		err = c.writeLine(line)
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		c.admit(response.ID)
		c.update(func() { delete(c.unanswered, response.ID) })
	}
	return err
}

func (c *stdioConnection) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *stdioConnection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdioConnection) SessionID() string { return "" }

func (c *stdioConnection) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}
