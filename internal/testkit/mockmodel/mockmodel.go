// Package mockmodel is a scripted language model on the loopback interface, for
// testing with real clients. It streams in four protocols: Anthropic's messages,
// OpenAI's chat completions and responses, and Gemini's. It also gives embeddings.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Request is what a client asked, whatever its protocol.
type Request struct {
	Header  http.Header
	Body    string
	Tools   []string // the names of those on offer
	Results []string // the text of each tool result so far
}

// Reply is the model's turn: a call if Tool is set, and otherwise Text.
type Reply struct {
	Text      string
	Tool      string
	Namespace string // the tool's, in the responses protocol
	Arguments map[string]any
}

// Script chooses a reply. It must go by the request and not count calls, since
// clients retry, and ask for titles and summaries on the side.
type Script func(Request) Reply

// Turns gives the next of replies after each tool result. A request with no
// tools, or one past the last reply, gets a word of text.
func Turns(replies ...Reply) Script {
	return func(request Request) Reply {
		if len(request.Tools) == 0 || len(request.Results) >= len(replies) {
			return Reply{Text: "done"}
		}
		return replies[len(request.Results)]
	}
}

// Server is a running model.
type Server struct {
	URL string // with no path

	script   Script
	mutex    sync.Mutex
	requests []Request
}

// Start serves script until the test ends.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", s.handler(messagesEvents))
	routes.Handle("POST /v1/chat/completions", s.handler(chatEvents))
	routes.Handle("POST /v1/responses", s.handler(responsesEvents))
	routes.Handle("POST /v1beta/models/{call}", s.handler(geminiEvents))
	routes.HandleFunc("POST /v1/embeddings", s.embeddings)
	routes.HandleFunc("GET /v1/models", s.models)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests lists what has been asked so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Results lists every tool result that a client has sent back, once each.
func (s *Server) Results() []string {
	var results []string
	for _, request := range s.Requests() {
		for _, result := range request.Results {
			if !slices.Contains(results, result) {
				results = append(results, result)
			}
		}
	}
	return results
}

// record gives an id for the reply.
func (s *Server) record(request Request) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = append(s.requests, request)
	return fmt.Sprintf("mock_%d", len(s.requests))
}

func (s *Server) handler(events func(id string, reply Reply) []any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var decoded object
		if err := json.Unmarshal(body, &decoded); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request := Request{Header: r.Header, Body: string(body), Tools: toolNames(decoded["tools"])}
		for _, conversation := range []string{"messages", "input", "contents"} {
			request.Results = append(request.Results, toolResults(decoded[conversation])...)
		}
		id := s.record(request)

		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events(id, s.script(request)) {
			if fields, ok := event.(object); ok {
				if kind, named := fields["type"]; named {
					fmt.Fprintf(w, "event: %s\n", kind)
				}
				event = encode(fields)
			}
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	}
}

type object = map[string]any

func encode(value any) string {
	data, _ := json.Marshal(value) // a script's arguments are plain values
	return string(data)
}

// walk calls visit on each object in value, and looks inside those for which it gives true.
func walk(value any, visit func(object) bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walk(item, visit)
		}
	case object:
		if visit(value) {
			for _, item := range value {
				walk(item, visit)
			}
		}
	}
}

func toolNames(tools any) []string {
	var names []string
	walk(tools, func(tool object) bool {
		name, named := tool["name"].(string)
		if named {
			names = append(names, name)
		}
		return !named || tool["type"] == "namespace"
	})
	return names
}

func toolResults(conversation any) []string {
	var results []string
	walk(conversation, func(item object) bool {
		switch kind, _ := item["type"].(string); {
		case kind == "tool_result", item["role"] == "tool":
			results = append(results, textOf(item["content"]))
		case strings.HasSuffix(kind, "_call_output"):
			results = append(results, textOf(item["output"]))
		case item["functionResponse"] != nil:
			results = append(results, textOf(item["functionResponse"]))
		default:
			return true
		}
		return false
	})
	return results
}

func textOf(content any) string {
	text, _ := content.(string)
	walk(content, func(part object) bool {
		for _, key := range []string{"text", "output", "error"} {
			piece, _ := part[key].(string)
			text += piece
		}
		return true
	})
	return text
}
