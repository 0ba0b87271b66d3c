package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"nacre/internal/tools"
)

const maxRequestBytes = 4 << 20

// connection is the stdio transport. The SDK's own ends the session at the first
// bad line, and drops the answers that are due when its input ends.
type connection struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	closed   chan struct{}
	once     sync.Once

	mutex      sync.Mutex
	out        io.Writer
	unanswered map[jsonrpc.ID]bool
}

func newConnection(in io.Reader, out io.Writer) *connection {
	return &connection{
		in: bufio.NewReaderSize(in, 64<<10), out: out,
		messages: make(chan jsonrpc.Message), closed: make(chan struct{}), unanswered: map[jsonrpc.ID]bool{},
	}
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) {
	go c.receive()
	return c, nil
}

func (c *connection) SessionID() string { return "" }

func (c *connection) Close() error {
	c.once.Do(func() { close(c.closed) })
	return nil
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	var id jsonrpc.ID
	if response, ok := message.(*jsonrpc.Response); ok {
		id = response.ID
		if response.Error != nil && len(response.Error.Error()) > 1000 { // it repeats a huge name
			response.Error = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "invalid request; tools/list names the tools"}
		}
	}
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.send(data, id)
}

func (c *connection) send(data []byte, answers jsonrpc.ID) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.unanswered, answers)
	_, err := c.out.Write(append(data, '\n'))
	return err
}

func (c *connection) receive() {
	defer c.Close()
	for {
		message, err := c.next()
		if message != nil {
			select {
			case c.messages <- message:
			case <-c.closed:
				return
			}
		}
		if err != nil {
			break
		}
	}
	for end := time.Now().Add(tools.Deadline); c.owesAnswers() && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
	}
}

func (c *connection) owesAnswers() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return len(c.unanswered) > 0
}

// next reads one line. It answers one that is no request by itself, and then gives nil.
func (c *connection) next() (_ jsonrpc.Message, err error) {
	var line []byte
	var shape outline
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = c.in.ReadSlice('\n')
		if shape.add(part); len(line) <= maxRequestBytes {
			line = append(line, part...)
		}
	}
	return c.decode(line, &shape), err
}

func (c *connection) decode(line []byte, shape *outline) jsonrpc.Message {
	if len(line) > maxRequestBytes {
		c.refuse(shape, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the request is over the limit of %d MB", maxRequestBytes>>20))
		return nil
	}
	if line = trimmed(line); len(line) == 0 {
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil && !json.Valid(line) {
		c.refuse(shape, jsonrpc.CodeParseError, "the line is not valid JSON")
		return nil
	}
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest { // we send no requests, so nothing else is due
		c.refuse(shape, jsonrpc.CodeInvalidRequest, "the line must be one JSON-RPC 2.0 request; batches are not supported")
		return nil
	}
	if request.IsCall() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.unanswered[request.ID] = true
	}
	return request
}

func (c *connection) refuse(shape *outline, code int64, reason string) {
	data, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": json.RawMessage(shape.id()), "error": jsonrpc.Error{Code: code, Message: reason}})
	_ = c.send(data, jsonrpc.ID{}) // a broken output shows at the next answer
}
