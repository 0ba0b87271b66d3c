package histfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/lenient"
	"nacre/internal/source/agent"
	"nacre/internal/timeline"
)

// RunJSON is a run as export and every --json write it, and as import reads it.
// Unknown is null.
type RunJSON struct {
	ID         *string `json:"id"`
	Command    *string `json:"command"`
	Start      *string `json:"start"`
	DurationMS *number `json:"duration_ms"`
	Exit       *number `json:"exit"`
	Cwd        *string `json:"cwd"`
	Host       *string `json:"host"`
	Session    *string `json:"session"`
	Shell      *string `json:"shell"`
	Author     *string `json:"author"`
	Agent      *bool   `json:"by_agent"`
	Intent     *string `json:"intent"`
	Project    *string `json:"project"`
	Branch     *string `json:"branch"`
	Commit     *string `json:"commit"`
	// Where an agent's transcript has the run. They are shown, and never imported.
	Thread  any `json:"thread,omitzero"`
	Message any `json:"message,omitzero"`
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
		j.DurationMS = new(number(run.Duration.Value))
	}
	if run.Exit.Known {
		j.Exit = new(number(run.Exit.Value))
	}
	if run.Thread != 0 {
		j.Thread, j.Message = run.Thread.String(), run.Message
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

// number also takes 2.0 and "2", as other programs write them.
type number int64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(text), `" `), 64)
	if err != nil || !(math.Abs(value) < 1<<53) {
		return errors.New("not a number")
	}
	*n = number(math.Round(value))
	return nil
}

func parseJSONLines(source *lines, history *History) {
	add := func(object []byte) {
		var j struct {
			RunJSON
			ID jsontext.Value `json:"id"` // another program's may be a number
		}
		err := json.Unmarshal(object, &j, lenient.JSON)
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
			history.skip(wrong.JSONPointer.LastToken()+" has the wrong type", source.number)
		} else if err != nil {
			history.skip("not a JSON object on one line", source.number)
		} else if reason := j.addTo(history, j.ID); reason != "" {
			history.skip(reason, source.number)
		}
	}
	if objects, ok := reformatted(source); ok {
		for _, object := range objects {
			add(object)
		}
		return
	}
	for line, _, _, ok := source.next(); ok; line, _, _, ok = source.next() {
		// Files that were joined together have a byte order mark at each seam.
		if line = strings.Trim(line, "\uFEFF \t\r,"); line != "" {
			add([]byte(line))
		}
	}
}

// reformatted reads an export that jq has indented, or gathered into an array.
func reformatted(source *lines) (objects []jsontext.Value, ok bool) {
	if strings.HasPrefix(strings.TrimSpace(source.text), "[") {
		err := json.Unmarshal([]byte(source.text), &objects, lenient.JSON)
		return objects, err == nil
	}
	if strings.TrimSpace(source.first) != "{" {
		return nil, false
	}
	for decoder := jsontext.NewDecoder(strings.NewReader(source.text), lenient.JSON); ; {
		object, err := decoder.ReadValue()
		if err != nil {
			return objects, errors.Is(err, io.EOF)
		}
		objects = append(objects, object.Clone())
	}
}

func parseStart(text string) (start time.Time, err error) {
	text = strings.ToUpper(strings.Replace(strings.TrimSpace(text), " ", "T", 1))
	if start, err = time.Parse(time.RFC3339, text); err != nil {
		start, err = time.Parse("2006-01-02T15:04:05Z0700", text)
	}
	return start, err
}

// addTo gives the reason if the run cannot be added.
func (j *RunJSON) addTo(history *History, id jsontext.Value) (reason string) {
	if j.Command == nil || strings.TrimSpace(*j.Command) == "" {
		return "no command"
	}
	entry := Entry{Command: *j.Command}
	if j.Start != nil && *j.Start != "" {
		start, err := parseStart(*j.Start)
		if err != nil {
			return "start is not an RFC 3339 time such as 2026-01-31T09:00:00Z"
		}
		entry.Start = timeline.Some(start.UnixMilli())
	}
	if j.DurationMS != nil {
		entry.Duration = timeline.Some(int64(*j.DurationMS))
	}
	if j.Exit != nil {
		entry.Exit = timeline.Some(int64(*j.Exit))
	}
	details := j.details()
	extra := Extra{Details: timeline.MapDetails(&details, func(text **string) string {
		if *text == nil {
			return ""
		}
		return **text
	})}
	if extra.Agent = agent.IsAuthor(extra.Author); j.Agent != nil {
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
