// Package llm talks to language models on servers that the user named.
//
// Start with [Open], which gives the [Catalog] of the chat models in the settings,
// each behind its protocol, retries and fallback. [New] gives the [Client] of one
// server, for [Client.Embed]. Whatever is sent is a [scrub.Text], and whatever
// comes back is a plain string, to be trusted no more than any other input.
package llm

import (
	"context"

	"nacre/internal/scrub"
)

// Model is one chat model, whatever its protocol. It is safe for concurrent use.
type Model interface {
	// Chat streams one reply to hear, and then returns it whole. An error from
	// hear, or the end of ctx, drops the connection and is returned as it is.
	// After any error the reply holds the text and usage so far, and no calls.
	Chat(ctx context.Context, request Request, hear func(Delta) error) (Reply, error)
}

// Request is a conversation so far.
type Request struct {
	System   scrub.Text
	Messages []Message
	Tools    []Tool
	// Steady asks for the likeliest reply instead of a sample, where the model allows it.
	Steady bool
}

// Role says whose a message is.
type Role int

// The roles.
const (
	User Role = iota
	Assistant
	ToolResult
)

// Message is one turn. Each call must be followed directly by its result.
type Message struct {
	Role   Role
	Text   scrub.Text
	Calls  []Call[scrub.Text] // the assistant's
	CallID scrub.Text         // which call a result answers
	Failed bool               // the result is an error
}

// Tool is something that the model may call.
type Tool struct {
	Name, Description scrub.Text
	Schema            scrub.Text // JSON Schema
}

// Call is a use of a tool: strings as the model made it, scrubbed text when it is sent back.
type Call[T string | scrub.Text] struct {
	ID, Name T
	// Arguments should be a JSON object, but a model may write anything.
	Arguments T
}

// Delta is the next piece of a reply.
type Delta struct {
	Text     string
	Thinking bool // the model is reasoning, which is not passed on
}

// Reply is a model's whole turn. Its calls have ids of our own, which never repeat.
type Reply struct {
	Text  string
	Calls []Call[string]
	Usage Usage
	Cut   bool // a length limit or a content filter ended the text
}

// Usage counts tokens. If the server did not say, the input is zero and the output is estimated.
type Usage struct {
	Input, Output int
	Cached        int // of the input
}

// EstimateTokens gives the usual count for a text of so many bytes.
func EstimateTokens(size int) int {
	const bytesPerToken = 4
	return (size + bytesPerToken - 1) / bytesPerToken
}

// Add counts more tokens.
func (u *Usage) Add(more Usage) {
	u.Input, u.Output, u.Cached = u.Input+more.Input, u.Output+more.Output, u.Cached+more.Cached
}
