package hook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/lenient"
	"nacre/internal/safefile"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/timeline"
)

// stage is how far a call has got.
type stage int

const (
	irrelevant stage = iota // it is not of a shell, or never ran
	asked                   // it may still be refused
	ran
)

// report is what a hook says of one call of a shell tool.
type report struct {
	stage
	agent, session, call string
	input                shellInput
	dir                  string
	ended                int64 // Unix milliseconds; when it was asked for, at that stage
	timeline.Outcome
	output      string
	announced   bool // an earlier report said that it was asked for
	dirIsLatest bool // dir is where the command left the shell
}

type shellInput struct {
	Command     string `json:"command"`
	Description string `json:"description"`
}

func decode(data []byte, into any) error { return json.Unmarshal(data, into, lenient.JSON) }

func optional(number *float64) timeline.Optional {
	if number == nil {
		return timeline.Optional{}
	}
	return timeline.Some(int64(*number))
}

func readReport(agent string, input io.Reader, now int64) (report, error) {
	const mostBytes = 32 << 20
	data, err := io.ReadAll(io.LimitReader(safefile.Text(input), mostBytes+1))
	switch {
	case err != nil:
		return report{}, err
	case len(data) > mostBytes:
		return report{}, errors.New("the event is over 32 MB")
	}
	read := pluginReport
	if agent == "claude-code" || agent == "codex" {
		read = settingsReport
	}
	r := report{agent: agent, ended: now}
	if read(&r, data) != nil { // its words may quote a secret
		return report{}, fmt.Errorf("standard input is not an event of %s's hook", agent)
	}
	if strings.TrimSpace(r.input.Command) == "" || r.call == "" {
		r.stage = irrelevant
	}
	return r, nil
}

// pluginReport reads what our own plugins send.
func pluginReport(r *report, data []byte) error {
	var call struct {
		Session string     `json:"session"`
		ID      string     `json:"id"`
		Input   shellInput `json:"input"`
		Dir     string     `json:"dir"`
		Start   *float64   `json:"start"`
		End     int64      `json:"end"`
		Exit    *float64   `json:"exit"`
		Output  string     `json:"output"`
	}
	err := decode(data, &call)
	r.stage, r.session, r.call, r.input, r.dir, r.output = ran, call.Session, call.ID, call.Input, call.Dir, call.Output
	r.ended, r.Start, r.Exit = cmp.Or(call.End, r.ended), optional(call.Start), optional(call.Exit)
	return err
}

// event is the payload that Claude Code defined, and that Codex and Grok follow.
type event struct {
	Name       string         `json:"hook_event_name"`
	Session    string         `json:"session_id"`
	Subagent   string         `json:"agent_id"`
	Transcript string         `json:"transcript_path"`
	Dir        string         `json:"cwd"`
	Tool       string         `json:"tool_name"`
	Call       string         `json:"tool_use_id"`
	Input      jsontext.Value `json:"tool_input"`
	Response   jsontext.Value `json:"tool_response"`
	Error      string         `json:"error"`
	Duration   *float64       `json:"duration_ms"`
	GrokName   string         `json:"hookEventName"`
}

// settingsReport goes by the payload for the author, since other agents run Claude Code's hooks too.
// Cursor and Copilot do so with names and fields of their own, and are passed over.
func settingsReport(r *report, data []byte) error {
	var e event
	if err := decode(data, &e); err != nil {
		return err
	}
	shell := "Bash"
	if e.GrokName != "" {
		r.agent, shell = "grok", "run_terminal_command"
	}
	if e.Tool != shell {
		return nil
	}
	r.session, r.call, r.dir, r.Duration, r.announced = cmp.Or(e.Subagent, e.Session), e.Call, e.Dir, optional(e.Duration), true
	switch {
	case e.Name == "PreToolUse":
		r.stage = asked
	case r.agent == "claude-code":
		claudeResult(r, &e)
	case e.Name != "PostToolUse":
	case r.agent == "grok":
		grokResult(r, &e)
	default:
		_ = decode(e.Response, &r.output) // a result of another form is left out
		r.stage, r.Exit = ran, codexExit(e.Transcript, e.Call)
	}
	return decode(e.Input, &r.input)
}

func claudeResult(r *report, e *event) {
	r.dirIsLatest = true
	switch e.Name {
	case "PostToolUseFailure":
		var started bool
		if r.output, r.Exit, started = transcript.ClaudeFailure(e.Error); started {
			r.stage = ran
		}
	case "PostToolUse":
		var result struct {
			transcript.ClaudeResult
			Stdout   string `json:"stdout"`
			Stderr   string `json:"stderr"`
			FullCopy string `json:"persistedOutputPath"`
		}
		if r.stage = ran; decode(e.Response, &result) != nil {
			return
		}
		r.Exit, r.output = result.Exit(), strings.TrimSuffix(result.Stdout+"\n"+result.Stderr, "\n")
		if result.FullCopy != "" { // the last line may end in half a secret
			r.output = result.Stdout[:strings.LastIndexByte(result.Stdout, '\n')+1] + "[nacre: the agent did not pass on the rest]"
		}
	}
}

func grokResult(r *report, e *event) {
	var result struct {
		Exit *float64 `json:"exit_code"`
		Dir  string   `json:"current_dir"`
		Text string   `json:"output_for_prompt"`
	}
	_ = decode(e.Response, &result) // a result that was too long is a string
	r.stage, r.Exit, r.dir, r.output = ran, optional(result.Exit), cmp.Or(result.Dir, r.dir), result.Text
	if strings.HasPrefix(r.output, "exit: ") {
		_, r.output, _ = strings.Cut(r.output, "\n")
	}
}

// codexExit looks at the end of the transcript, as Codex does not tell a hook the status.
func codexExit(path, call string) (exit timeline.Optional) {
	const tail = 1 << 20
	soon(func() bool {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return true
		}
		file, err := os.Open(path)
		if err != nil {
			return true
		}
		defer file.Close()
		data, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-tail), tail))
		found := false
		for line := range bytes.Lines(data) {
			var row struct {
				Payload struct {
					Item struct {
						ID   string   `json:"id"`
						Exit *float64 `json:"exit_code"`
					} `json:"item"`
				} `json:"payload"`
			}
			if item := &row.Payload.Item; bytes.Contains(line, []byte(call)) && decode(line, &row) == nil && item.ID == call && item.Exit != nil {
				exit, found = optional(item.Exit), true
			}
		}
		return found
	})
	return exit
}
