package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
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
		line, tooLong, err := c.readLine()
		if message := c.decode(line, tooLong); message != nil {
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

// readLine keeps only the two ends of a line that is too long, where its id will be.
func (c *connection) readLine() (line []byte, tooLong bool, err error) {
	const end = 512
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = c.in.ReadSlice('\n')
		if line = append(line, part...); len(line) > maxRequestBytes || tooLong && len(line) > 2*end {
			line, tooLong = append(line[:end:end], line[len(line)-end:]...), true
		}
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), tooLong, err
}

// decode answers a line that is no message by itself, and then gives nil.
func (c *connection) decode(line []byte, tooLong bool) jsonrpc.Message {
	if len(line) == 0 {
		return nil
	}
	if tooLong {
		c.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the request is over the limit of %d MB", maxRequestBytes>>20))
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil && !json.Valid(line) {
		c.refuse(line, jsonrpc.CodeParseError, "the line is not valid JSON")
		return nil
	}
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest { // we send no requests, so nothing else is due
		c.refuse(line, jsonrpc.CodeInvalidRequest, "the line must be one JSON-RPC 2.0 request; batches are not supported")
		return nil
	}
	if request.IsCall() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.unanswered[request.ID] = true
	}
	return request
}

func (c *connection) refuse(line []byte, code int64, reason string) {
	id := json.RawMessage("null")
	if found := regexp.MustCompile(`"id"\s*:\s*(-?\d{1,18}|"[^"\\]{0,100}")`).FindSubmatch(line); found != nil && json.Valid(found[1]) {
		id = found[1]
	}
	data, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: reason}})
	_ = c.send(data, jsonrpc.ID{}) // a broken output shows at the next answer
}
