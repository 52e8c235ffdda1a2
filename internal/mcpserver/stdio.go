package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// lastAnswersWait is how long calls may go on after the client's input has
	// ended, so that requests piped in from a file get their answers.
	lastAnswersWait = 5 * time.Second
	byteOrderMark   = "\uFEFF"
	// longestLine is enough of a line to tell that it is too long.
	longestLine = len(byteOrderMark) + args.MaxUploadRequestBytes + 1
)

// Stdio serves one client, in one workspace, until its input or ctx ends.
func (s *Server) Stdio(ctx context.Context, in io.Reader, out io.Writer, caller caps.Caller, workspace string) error {
	s.stdio = &stdioConnection{
		who: identity{caller, workspace}, out: out,
		lines: make(chan []byte), progress: make(chan struct{}, 1), closed: make(chan struct{}),
		unanswered: map[jsonrpc.ID]*exchange{}, cancelled: map[jsonrpc.ID]bool{},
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
	lines     chan []byte // one that is too long is cut, just past the limit
	progress  chan struct{}
	closed    chan struct{}
	closeOnce sync.Once
	backlog   []jsonrpc.Message // what Read has yet to return of the last line

	writing sync.Mutex
	out     io.Writer

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]*exchange
	cancelled  map[jsonrpc.ID]bool
	unwritten  int        // the exchanges that are not over
	unqueued   jsonrpc.ID // the tool call that has yet to take its place in line
}

// exchange gathers the answers to one line, which for a batch go back together.
type exchange struct {
	batch   bool
	awaited int
	answers [][]byte
}

func (c *stdioConnection) readLines(in io.Reader) {
	defer close(c.lines)
	reader := bufio.NewReader(in)
	for {
		var line []byte
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			part, err = reader.ReadSlice('\n')
			line = append(withRoom(line), part[:min(len(part), longestLine-len(line))]...)
		}
		if len(bytes.TrimSpace(line)) > 0 {
			c.lines <- line
		}
		if err != nil {
			return
		}
	}
}

// withRoom gives an upload all the room that it could need, so that growing leaves no trail of copies.
func withRoom(line []byte) []byte {
	if len(line) > args.MaxRequestBytes && cap(line) < longestLine {
		return append(make([]byte, 0, longestLine), line...)
	}
	return line
}

func (c *stdioConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	c.await(ctx, func() bool { return !c.unqueued.IsValid() })
	for len(c.backlog) == 0 {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-c.closed:
			return nil, io.EOF
		case line, more := <-c.lines:
			if !more {
				ctx, cancel := context.WithTimeout(ctx, lastAnswersWait)
				c.await(ctx, func() bool { return c.unwritten == 0 })
				cancel()
				return nil, io.EOF
			}
			if err := c.accept(line); err != nil {
				return nil, err
			}
		}
	}
	message := c.backlog[0]
	c.backlog = slices.Delete(c.backlog, 0, 1)
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "tools/call" {
		c.update(func() { c.unqueued = request.ID })
	}
	return message, nil
}

// accept puts a line's messages in the backlog, and answers those that the SDK would not.
func (c *stdioConnection) accept(line []byte) error {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	sent, err := unwrap(line)
	if err != nil {
		return c.writeLine(refusal(err, line))
	}
	extra := &mcp.RequestExtra{TokenInfo: delivery{identity: c.who, arguments: sent.arguments}.token()}
	answers := &exchange{batch: sent.batch}
	c.update(func() {
		c.unwritten++
		for _, message := range sent.messages {
			request, asks := message.(*jsonrpc.Request)
			switch {
			case message == nil:
				answers.answers = append(answers.answers, refusal(errNotMessage, nil))
				continue
			case asks && c.unanswered[request.ID] != nil:
				answers.answers = append(answers.answers, refusal(errIDInUse, nil))
				continue
			case asks && request.IsCall():
				request.Extra, c.unanswered[request.ID] = extra, answers
				answers.awaited++
			}
			c.backlog = append(c.backlog, message)
		}
	})
	if answers.awaited > 0 {
		return nil
	}
	return c.finish(answers)
}

// finish writes the answers to a line, if it has any.
func (c *stdioConnection) finish(done *exchange) error {
	defer c.update(func() { c.unwritten-- })
	switch {
	case len(done.answers) == 0:
		return nil
	case done.batch:
		return c.writeLine(fmt.Appendf(nil, "[%s]", bytes.Join(done.answers, []byte(","))))
	}
	return c.writeLine(done.answers[0])
}

// DropResponse is how the SDK says that the client has cancelled a request, which must then get no further message.
func (c *stdioConnection) DropResponse(id jsonrpc.ID) {
	c.update(func() { c.cancelled[id] = true })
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
	if err != nil {
		return err
	}
	response, answers := message.(*jsonrpc.Response)
	if !answers {
		return c.writeLine(line)
	}
	c.admit(response.ID)
	var done *exchange
	c.update(func() {
		open := c.unanswered[response.ID]
		if !c.cancelled[response.ID] {
			open.answers = append(open.answers, line)
		}
		delete(c.unanswered, response.ID)
		delete(c.cancelled, response.ID)
		if open.awaited--; open.awaited == 0 {
			done = open
		}
	})
	if done == nil {
		return nil
	}
	return c.finish(done)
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
