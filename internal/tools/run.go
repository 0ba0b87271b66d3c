package tools

import (
	"context"
	"errors"
	"fmt"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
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
		return a.text, masked(a.err, env.Dirs)
	case <-ctx.Done():
		return "", fmt.Errorf("no answer within %s; try again, or ask the user to run: nacre doctor", limit)
	}
}

// masked takes secrets out of the paths and names that an error quotes.
func masked(err error, dirs config.Dirs) error {
	if err == nil {
		return nil
	}
	scrubber, unloadable := loadScrubber(dirs)
	if unloadable != nil {
		scrubber = scrub.BuiltIn()
	}
	if text := scrubber.Name(err.Error()).String(); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func loadScrubber(dirs config.Dirs) (*scrub.Scrubber, error) {
	cfg, err := config.Load(dirs)
	if err != nil {
		return nil, err
	}
	return scrub.New(scrub.Rules(cfg.Scrub))
}
