package transcript

import (
	"cmp"
	"strings"

	"nacre/internal/timeline"
)

// batchBytes is how much of a file makes a batch.
var batchBytes = 2 << 20

// reading gathers what a parser finds into batches.
type reading struct {
	from    string
	yield   func(Batch, error) bool
	stopped bool

	batch     Batch
	threads   map[string]*Thread
	places    map[place]int
	replaying bool // the record was given in an earlier read, and only restores the parser's state
}

// place finds a message or a command of the batch.
type place struct {
	thread  *Thread
	key     int64
	command bool
}

// cursorOf gives where a read starts, which is the beginning unless the cursor is a T.
func cursorOf[T any](r *reading) (cursor T) {
	if !decode([]byte(r.from), &cursor) {
		return *new(T)
	}
	return cursor
}

// flush hands over the batch, and reports whether the caller wants another.
func (r *reading) flush(cursor string) bool {
	batch := r.batch
	batch.Cursor = cursor
	r.batch, r.threads, r.places = Batch{}, nil, nil
	r.stopped = r.stopped || !r.yield(batch, nil)
	return !r.stopped
}

// count notes a record.
func (r *reading) count(understood bool) {
	if r.replaying {
		return
	}
	r.batch.Records++
	if !understood {
		r.batch.Unknown++
	}
}

// note puts a thread's facts in the batch.
func (r *reading) note(facts *Thread) *Thread {
	if facts.ID == "" {
		return &Thread{}
	}
	t := r.threads[facts.ID]
	if t == nil {
		if r.threads == nil {
			r.threads = map[string]*Thread{}
		}
		t = &Thread{}
		r.threads[facts.ID] = t
		r.batch.Threads = append(r.batch.Threads, t)
	}
	t.learn(facts)
	return t
}

func (t *Thread) learn(facts *Thread) {
	t.ID, t.Title, t.Dir = facts.ID, cmp.Or(capped(strings.TrimSpace(facts.Title)), t.Title), cmp.Or(facts.Dir, t.Dir)
	t.Branch, t.Model, t.Resume = cmp.Or(facts.Branch, t.Branch), cmp.Or(facts.Model, t.Model), cmp.Or(facts.Resume, t.Resume)
	t.Parent, t.Subagent = cmp.Or(facts.Parent, t.Parent), t.Subagent || facts.Subagent
	t.span(facts.Started)
	t.span(facts.Updated)
}

func (t *Thread) span(at timeline.Optional) {
	if !at.Known {
		return
	}
	if !t.Started.Known || at.Value < t.Started.Value {
		t.Started = at
	}
	if !t.Updated.Known || at.Value > t.Updated.Value {
		t.Updated = at
	}
}

// put adds a value to a thread's list, or replaces the one with its key.
func put[T any](r *reading, at place, list *[]T, value T) {
	if i, found := r.places[at]; found {
		(*list)[i] = value
		return
	}
	if r.places == nil {
		r.places = map[place]int{}
	}
	r.places[at] = len(*list)
	*list = append(*list, value)
}

// say adds a message, unless it is blank.
func (r *reading) say(facts *Thread, m Message) {
	if r.replaying || m.Role != Tool && strings.TrimSpace(m.Text) == "" {
		return
	}
	t := r.note(facts)
	t.span(m.Time)
	m.Text, m.Arguments = capped(m.Text), capped(m.Arguments)
	put(r, place{t, m.Key, false}, &t.Messages, m)
}

// call is a use of a tool: a message and, for a shell, a command.
type call struct {
	Message
	command  Command
	own      bool // of nacre itself, whose results would make searches find earlier searches
	detached bool // it asks for the background
}

func toolCall(key int64, at timeline.Optional, name, arguments string) *call {
	return &call{Message: Message{Key: key, Role: Tool, Time: at, Tool: name, Arguments: arguments}, own: isOwnTool(name)}
}

// shell makes it the call of a shell command.
func (c *call) shell(agent string, command Command) *call {
	if strings.TrimSpace(command.Text) == "" {
		return c
	}
	command.Text = capped(command.Text)
	command.Key, command.Message = RunKey(agent, command.CallID, c.Key), c.Key
	command.Start = cmp.Or(command.Start, c.Time)
	c.command, c.Arguments = command, command.Text
	return c
}

func (c *call) isShell() bool { return c.command.Text != "" }

// endsAt times a command by the time of its result.
func (c *call) endsAt(end timeline.Optional) {
	if start := c.command.Start; start.Known && end.Known && end.Value >= start.Value {
		c.command.Duration = timeline.Some(end.Value - start.Value)
	}
}

// answer gives a call its result, when that shows no command to have run.
func (r *reading) answer(facts *Thread, c *call, result string, failed bool) {
	if c.Text, c.Failed = result, failed; c.own {
		c.Text = ""
	}
	r.say(facts, c.Message)
}

// ran gives a shell call its output and status.
func (r *reading) ran(facts *Thread, c *call, output string, exit timeline.Optional) {
	c.command.Output, c.command.HasOutput = capped(output), true
	r.ranUnseen(facts, c, exit)
}

// noStatus is what agents give for a command that was killed, or never started.
const noStatus = -1

// ranUnseen gives a shell call its status, with whatever output it already has.
func (r *reading) ranUnseen(facts *Thread, c *call, exit timeline.Optional) {
	c.command.Exit, c.Run = exit, c.command.Key
	failed := c.command.Failed()
	if exit.Value == noStatus {
		c.command.Exit = timeline.Optional{}
	}
	r.answer(facts, c, c.command.Output, failed)
	r.addCommand(facts, c.command)
}

func (r *reading) addCommand(facts *Thread, command Command) {
	if !r.replaying && command.Text != "" {
		t := r.note(facts)
		command.Copied = command.Copied || command.Start.Known && command.Start.Value < facts.Started.Value
		put(r, place{t, command.Key, true}, &t.Commands, command)
	}
}

// orArguments describes a call that is not a shell's.
func (c *call) orArguments(arguments []byte) *call {
	if !c.isShell() {
		c.Arguments = describe(arguments)
	}
	return c
}

// asShell makes it a command, if the tool is a shell, and otherwise describes its arguments.
func (c *call) asShell(isShell bool, agent, callID, dir string, arguments []byte) *call {
	if isShell {
		input := shellInputOf(arguments)
		c.shell(agent, input.command(callID, dir)).detached = input.Background.V || input.InBackground.V
	}
	return c.orArguments(arguments)
}

// scripted adds a command that a call's script ran. Its output is known only if it failed.
func (r *reading) scripted(facts *Thread, agent string, c *call, nth int, command Command) {
	command.Key, command.Message, command.Start = RunKey(agent, command.CallID, c.Key+int64(nth)), c.Key, c.Time
	command.Text, command.Output = capped(command.Text), capped(command.Output)
	r.addCommand(facts, command)
}

// shellInput is the arguments of a shell tool, under the names that agents give them.
type shellInput struct {
	Command     string `json:"command"`
	Description string `json:"description"`
	Workdir     string `json:"workdir"`
	WorkingDir  string `json:"working_dir"`
	DirPath     string `json:"dir_path"`
	Cwd         string `json:"cwd"`

	Background   loose[bool] `json:"background"`
	InBackground loose[bool] `json:"run_in_background"`
}

func shellInputOf(arguments []byte) (input shellInput) {
	decode(arguments, &input)
	return input
}

// command is the command that the arguments ask for, in a thread that is in dir.
func (in shellInput) command(callID, dir string) Command {
	return Command{CallID: callID, Text: in.Command, Intent: in.Description, Dir: within(dir, cmp.Or(in.Workdir, in.WorkingDir, in.DirPath, in.Cwd))}
}
