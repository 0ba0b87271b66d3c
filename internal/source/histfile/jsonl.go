package histfile

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/timeline"
)

// RunJSON is a run as export and every --json write it, and as import reads it.
// Unknown is null.
type RunJSON struct {
	ID         *string  `json:"id"`
	Command    *string  `json:"command"`
	Start      *string  `json:"start"`
	DurationMS *float64 `json:"duration_ms"`
	Exit       *int64   `json:"exit"`
	Cwd        *string  `json:"cwd"`
	Host       *string  `json:"host"`
	Session    *string  `json:"session"`
	Shell      *string  `json:"shell"`
	Author     *string  `json:"author"`
	Agent      *bool    `json:"by_agent"`
	Intent     *string  `json:"intent"`
	Project    *string  `json:"project"`
	Branch     *string  `json:"branch"`
	Commit     *string  `json:"commit"`
}

// details lines the fields up with timeline.Details.
func (j *RunJSON) details() timeline.Details[**string] {
	return timeline.Details[**string]{
		Dir: &j.Cwd, Project: &j.Project, Branch: &j.Branch, Commit: &j.Commit, Host: &j.Host,
		Shell: &j.Shell, Session: &j.Session, Author: &j.Author, Intent: &j.Intent,
	}
}

// ToJSON gives a run's JSON form.
func ToJSON(run timeline.Run) RunJSON {
	j := RunJSON{ID: new(run.ID.String()), Command: &run.Command, Agent: &run.Agent}
	if run.Start.Known {
		j.Start = new(run.Started().UTC().Format(time.RFC3339Nano))
	}
	if run.Duration.Known {
		j.DurationMS = new(float64(run.Duration.Value))
	}
	if run.Exit.Known {
		j.Exit = &run.Exit.Value
	}
	details := j.details()
	targets := details.Fields()
	for i, text := range run.Fields() {
		if *text != "" {
			**targets[i] = text
		}
	}
	return j
}

func parseJSONLines(source *lines, history *History) {
	lenient := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for line, _, _, ok := source.next(); ok; line, _, _, ok = source.next() {
		// Files that were joined together have a byte order mark at each seam.
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); line == "" {
			continue
		}
		var j struct {
			RunJSON
			ID jsontext.Value `json:"id"` // another program's may be a number
		}
		err := json.Unmarshal([]byte(line), &j, lenient)
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
			history.skip(wrong.JSONPointer.LastToken()+" has the wrong type", source.number)
		} else if err != nil {
			history.skip("not a JSON object on one line", source.number)
		} else if reason := j.addTo(history, j.ID); reason != "" {
			history.skip(reason, source.number)
		}
	}
}

// addTo gives the reason if the run cannot be added.
func (j *RunJSON) addTo(history *History, id jsontext.Value) (reason string) {
	if j.Command == nil || strings.TrimSpace(*j.Command) == "" {
		return "no command"
	}
	entry := Entry{Command: *j.Command}
	if j.Start != nil && *j.Start != "" {
		start, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(*j.Start, " ", "T", 1)))
		if err != nil {
			return "start is not an RFC 3339 time such as 2026-01-31T09:00:00Z"
		}
		entry.Start = timeline.Some(start.UnixMilli())
	}
	if j.DurationMS != nil && *j.DurationMS < 1<<53 {
		entry.Duration = timeline.Some(int64(math.Round(*j.DurationMS)))
	}
	if j.Exit != nil {
		entry.Exit = timeline.Some(*j.Exit)
	}
	details := j.details()
	extra := Extra{Details: timeline.MapDetails(&details, func(text **string) string {
		if *text == nil {
			return ""
		}
		return **text
	})}
	if extra.Agent = timeline.IsAgentName(extra.Author); j.Agent != nil {
		extra.Agent = *j.Agent
	}
	kind := timeline.JSONLines
	if name := strings.Trim(string(id), `"`); name != "" && name != "null" {
		// Another program's ids may start from 1 in every file, so they name a run only with its time and shape.
		low, high, ours := timeline.IDRange(name)
		if !ours || low != high || low == 0 {
			low = timeline.DeriveID(fmt.Sprint(name, entry.Start, timeline.ShapeOf(entry.Command)))
		}
		kind, entry.Key = timeline.Export, int64(low)
	}
	history.add(kind, entry, extra)
	return ""
}
