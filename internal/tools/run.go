package tools

import (
	"context"
	"fmt"
	"time"
)

// Deadline is the longest that a call goes unanswered, whatever holds it up, unless it is a [Waiter].
const Deadline = 20 * time.Second

// Run answers a call in bounded time, and turns a panic into an error.
func Run(ctx context.Context, call Call, env *Env) (string, error) {
	limit := Deadline
	if waiter, ok := call.(Waiter); ok {
		limit += waiter.Waits()
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	type answer struct {
		text string
		err  error
	}
	done := make(chan answer, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- answer{err: fmt.Errorf("nacre has a bug: %v", fault)}
			}
		}()
		text, err := call.Run(ctx, env)
		done <- answer{text, err}
	}()
	select {
	case a := <-done:
		return a.text, a.err
	case <-ctx.Done():
		return "", fmt.Errorf("no answer within %s; try again, or ask the user to run: nacre doctor", limit)
	}
}
