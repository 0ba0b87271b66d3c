package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// frame gives the requests that a connection finds in its input, and the ids under which it refuses the other lines.
func frame(t *testing.T, in io.Reader) (requests []jsonrpc.Message, refused []string) {
	var out bytes.Buffer
	c := newConnection(in, &out)
	for ended := false; !ended; {
		message, err := c.next()
		if ended = errors.Is(err, io.EOF); message != nil {
			requests = append(requests, message)
		}
	}
	for line := range strings.Lines(out.String()) {
		var answer struct{ ID, Error json.RawMessage }
		if err := json.Unmarshal([]byte(line), &answer); err != nil || answer.Error == nil {
			t.Fatalf("answered %q", line)
		}
		refused = append(refused, string(answer.ID))
	}
	return requests, refused
}

func TestABadLineIsRefusedUnderItsOwnID(t *testing.T) {
	t.Parallel()
	const params = `"params":{"name":"read_output","arguments":{"id":"last"}}`
	huge := strings.Repeat(`x\"}`, maxRequestBytes/4)
	for line, want := range map[string]string{
		`{` + params + `,"id":7}`:                                "7",
		`{"id":"a\"b",` + params:                                 `"a\"b"`,
		`{"method":"\"id\":3",` + params + `}`:                   "null",
		`{"method":"id",` + params:                               "null",
		`{"params":{"arguments":{"q":"a` + "\t" + `b"}},"id":8}`: "8",
		`{"id":12`:        "null", // it may have been 123
		`{"id":{"id":1}}`: "null",
		`[{"id":1}]`:      "null",
		`{"params":{"arguments":{"id":"last","q":"` + huge + `"}},"id":9}`: "9",
		`{"params":{"arguments":{"q":"` + huge + `","id":"last"}`:          "null",
	} {
		if requests, refused := frame(t, strings.NewReader(line)); requests != nil || len(refused) != 1 || refused[0] != want {
			t.Errorf("%.80s is refused as %q, want %s", line, refused, want)
		}
	}
}

func FuzzFraming(f *testing.F) {
	f.Add("\uFEFF" + `{"jsonrpc":"2.0","id":1,"method":"a"}` + "\r\n\n[]\n" + `{"params":{"id":"\"}"},"id":"b"}`)
	f.Add(`{"jsonrpc":"2.0","id":1.5,"result":{}}`)
	f.Fuzz(func(t *testing.T, input string) {
		const last = "\n" + `{"jsonrpc":"2.0","method":"last"}`
		requests, refused := frame(t, iotest.HalfReader(strings.NewReader(input+last)))
		lines := 0
		for line := range strings.Lines(input + last) {
			if strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")) != "" {
				lines++
			}
		}
		if len(requests)+len(refused) != lines || requests[len(requests)-1].(*jsonrpc.Request).Method != "last" {
			t.Fatalf("%d lines gave %d requests and %d refusals", lines, len(requests), len(refused))
		}
		argument, _ := json.Marshal(map[string]string{"id": "inner", "text": input})
		if _, refused = frame(t, strings.NewReader(`{"params":`+string(argument)+`,"id":5}`)); refused[0] != "5" {
			t.Errorf("an argument made the id %s", refused[0])
		}
	})
}
