package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/llm"
	"nacre/internal/setup"
	"nacre/internal/visible"
)

const assistantOffer = "Press ? on an empty prompt to ask your own model for a command."

// offerAssistant contacts no server until the user says yes, and saves nothing until a model is chosen.
func (a *app) offerAssistant(cfg config.Config, yes bool) error {
	if cfg.LLM.HasModel() {
		return nil
	}
	if yes {
		say("optional: %s Run: nacre config set llm.model NAME", assistantOffer)
		return nil
	}
	if wanted, err := ask(assistantOffer+" Set it up?", false); !wanted {
		return err
	}
	d := &modelDialogue{cfg: cfg, chosen: map[string]string{}}
	models, err := d.findServer()
	if err == nil {
		err = d.chooseModel(models)
	}
	if errors.Is(err, errSkipped) {
		say("the assistant stays off; run nacre setup again when you have a model")
		return nil
	} else if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(d.chosen)) {
		if err := setup.Choose(a.dirs, key, func() error { return setup.SetSetting(a.dirs, key, d.chosen[key]) }); err != nil {
			return err
		}
	}
	say("? asks %s in terminals that you open from now on", d.cfg.LLM.Model)
	return nil
}

var errSkipped = errors.New("skipped")

// modelDialogue is the settings as the user's answers have left them.
type modelDialogue struct {
	cfg    config.Config
	chosen map[string]string
}

func (d *modelDialogue) set(name, value string) error {
	key, err := d.cfg.Key(name)
	if err == nil {
		err = key.Set(value)
	}
	if err == nil {
		d.chosen[name] = value
	}
	return err
}

// askFor repeats a question until the setting takes the answer.
func (d *modelDialogue) askFor(name, question string) error {
	for {
		value, err := askText(question + " (Enter skips):")
		if err != nil || value == "" {
			return cmp.Or(err, errSkipped)
		}
		if err = d.set(name, value); err == nil {
			return nil
		}
		say("%v", err)
	}
}

// findServer tries the address in the settings, which is Ollama's unless it was changed, and then those that the user gives.
func (d *modelDialogue) findServer() ([]string, error) {
	start := d.cfg
	for {
		models, err := d.listModels()
		if err == nil {
			return models, nil
		}
		say("%v", err)
		refusal, _ := errors.AsType[*llm.Error](err)
		switch {
		case refusal != nil && refusal.Fault == llm.Settings && !d.cfg.LLM.AllowRemote:
			allowed, err := ask("Send your questions, with scrubbed history and output, to that machine?", false)
			if !allowed {
				return nil, cmp.Or(err, errSkipped)
			}
			_ = d.set("llm.allow_remote", "true") // a constant
			continue
		case refusal != nil && (refusal.Status == http.StatusUnauthorized || refusal.Fault == llm.Credentials):
			err = d.askFor("llm.api_key_env", "The name of the variable that holds its API key")
		default: // what was allowed for one server is not for the next
			d.cfg, d.chosen = start, map[string]string{}
			err = d.askFor("llm.base_url", "An OpenAI-compatible endpoint, such as http://localhost:8080/v1")
		}
		if err != nil {
			return nil, err
		}
	}
}

func (d *modelDialogue) listModels() ([]string, error) {
	client, err := llm.New(d.cfg.LLM)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeoutCause(context.Background(), 10*time.Second, errors.New(client.String()+" did not list its models in 10s"))
	defer cancel()
	names, err := client.Models(ctx)
	if err == nil {
		fmt.Fprintf(os.Stderr, "Found %s.\n", client)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "embed") }), err
}

func (d *modelDialogue) chooseModel(models []string) error {
	if len(models) == 0 {
		return d.askFor("llm.model", "It lists no chat model; with Ollama, run ollama pull NAME first. The model's name")
	}
	const mostListed = 20
	for i, name := range models[:min(len(models), mostListed)] {
		fmt.Fprintf(os.Stderr, "  %2d  %s\n", i+1, visible.Line(name))
	}
	for {
		answer, err := askText("Which model, by number or name? [1]")
		if err != nil {
			return err
		}
		number, notNumber := strconv.Atoi(cmp.Or(answer, "1"))
		if notNumber != nil {
			return d.set("llm.model", answer)
		}
		if 1 <= number && number <= len(models) {
			return d.set("llm.model", models[number-1])
		}
	}
}
