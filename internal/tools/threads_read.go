package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/visible"
)

func readThreadTool() Tool {
	return Tool{
		Name: "read_thread", Title: "Read an agent's thread", Effect: Reads,
		Description: "Pick up where an agent left off: by default, a conversation's goal and latest turns.",
		New:         func() Call { return &ReadThread{} },
	}
}

// ReadThread is a call of read_thread.
type ReadThread struct {
	recall.ThreadRequest
	Offset int
}

// Params lists the arguments.
func (call *ReadThread) Params() []Param {
	return []Param{
		{Name: "id", Value: Text{&call.ID}, Help: "Default latest: this project's last, other than this conversation."},
		{Name: "start", Value: Number{&call.Start}, Help: "First message; negative counts from the end."},
		{Name: "limit", Value: Number{&call.Limit}, Help: "How many messages. With 1, it is not shortened."},
		{Name: "query", Value: Text{&call.Query}, Help: "Only those with these words."},
		{Name: "roles", Value: List{&call.Roles}, Help: "Of user, assistant, tool."},
		{Name: "offset", Value: Number{&call.Offset}, Help: "Bytes of that one message to skip."},
	}
}

// SetCaller implements [CallerAware].
func (call *ReadThread) SetCaller(caller recall.Caller) { call.Caller = caller }

// UsualMessages is the size of a page of a thread.
const UsualMessages = 40

// Run gives the answer as text.
func (call *ReadThread) Run(_ context.Context, env *Env) (string, error) {
	const moreThanFits, roomForEnd = 200, 400
	if call.Offset < 0 || call.Offset > 0 && (call.Limit != 1 || call.Start == 0) {
		return "", errors.New("offset goes with start and limit=1, and cannot be negative")
	}
	call.Limit = min(cmp.Or(call.Limit, UsualMessages), moreThanFits)
	page, err := env.Memory.ReadThread(call.ThreadRequest)
	if err != nil {
		return "", err
	}
	head, budget := noteLines(page.Notes)+dataNotice()+"\n"+threadHeading(page.Thread), Budget
	if call.Limit > UsualMessages || call.Limit == 1 {
		budget = MaxResult
	}
	switch room := budget - len(head) - roomForEnd; {
	case len(page.Messages) == 0:
		return head + "None of its messages is what you asked for.\n", nil
	case page.HandOver:
		return head + handOverText(page, room, len(call.Roles) == 0), nil
	case call.Limit == 1:
		return head + wholeMessage(page.Messages[0], call.Offset, room) + nextPage(page.Next), nil
	default:
		return head + onwardText(page, room), nil
	}
}

func nextPage(next int) string {
	if next == 0 {
		return ""
	}
	return fmt.Sprintf("\nThere are more: call read_thread again with the same arguments but start=%d.\n", next)
}

func onwardText(page recall.ThreadPage, room int) string {
	var text strings.Builder
	for i, message := range page.Messages {
		entry := messageText(message, room/3)
		if i > 0 && text.Len()+len(entry) > room {
			return text.String() + nextPage(message.Number)
		}
		text.WriteString(entry)
	}
	return text.String() + nextPage(page.Next)
}

// handOverText keeps the goal, the last reply and the last request, and then as many of the latest messages as fit.
func handOverText(page recall.ThreadPage, room int, sayGaps bool) string {
	const roomForGap = 40
	entries := make([]string, len(page.Messages))
	add := func(i, share int) bool {
		if i < 0 || entries[i] != "" {
			return true
		}
		entry := messageText(page.Messages[i], share)
		if len(entry)+roomForGap > room {
			return false
		}
		entries[i], room = entry, room-len(entry)-roomForGap
		return true
	}
	last := func(role string) int {
		for i, message := range slices.Backward(page.Messages) {
			if message.Role == role {
				return i
			}
		}
		return -1
	}
	whole := room
	add(last(recall.AssistantRole), whole*2/5)
	add(slices.IndexFunc(page.Messages, func(m recall.Message) bool { return m.Role == recall.UserRole }), whole/4)
	add(last(recall.UserRole), whole/5)
	for i := len(entries) - 1; i >= 0 && add(i, whole/6); {
		i--
	}
	var text strings.Builder
	previous := 0
	for i, entry := range entries {
		if entry == "" {
			continue
		}
		if sayGaps {
			text.WriteString(NotShown(previous, page.Messages[i].Number))
		}
		text.WriteString(entry)
		previous = page.Messages[i].Number
	}
	return text.String() + fmt.Sprintf("\nThat is the goal and the latest turns. For other messages, call read_thread with id=%q and start; for what a run printed, read_output.\n", page.ID)
}

// NotShown accounts for the messages between two, if there are any.
func NotShown(previous, next int) string {
	switch next - previous {
	case 1:
		return ""
	case 2:
		return fmt.Sprintf("(#%d not shown)\n", previous+1)
	}
	return fmt.Sprintf("(#%d-%d not shown)\n", previous+1, next-1)
}

// callFields name a message's tool, and the runs that it made.
func callFields(message recall.Message) string {
	const mostRuns = 5
	var runs strings.Builder
	for _, run := range message.Runs[:min(len(message.Runs), mostRuns)] {
		if fmt.Fprintf(&runs, " run=%s", run.ID); run.Exit.Known {
			fmt.Fprintf(&runs, " exit=%d", run.Exit.Value)
		}
	}
	line := field("tool", message.Tool) + runs.String()
	if len(message.Runs) == 1 {
		line += field("intent", message.Runs[0].Intent)
	} else if message.Failed {
		line += " failed"
	}
	return line
}

func messageHeading(message recall.Message) string {
	if message.Role == recall.ToolRole {
		return fmt.Sprintf("#%d%s\n", message.Number, callFields(message))
	}
	return fmt.Sprintf("\n#%d %s %s\n", message.Number, message.Role, When(message.Time))
}

// Folded gives the part of a message's text to show in room bytes: where the query
// matches, or else the start of what was said and the end of a failure.
func Folded(message recall.Message, room int) (part string, cut bool) {
	text := strings.TrimRight(message.Text, "\n")
	start := Window(recall.Line{Text: text, At: min(message.Match, len(text))}, room)
	if start == 0 && message.Match == 0 && message.Failed && len(text) > room {
		start = len(visible.Cut(text, len(text)-room+3))
		start += strings.IndexByte(text[start:], '\n') + 1
	}
	part = visible.Cut(text[start:], room)
	return part, len(part) < len(text)
}

func messageText(message recall.Message, room int) string {
	const longestArguments, longestResult = 240, 500
	text, cut := messageHeading(message), false
	quote := func(part string, room int) {
		block, used := quoted(part, room)
		text, cut = text+block, cut || used < len(part)
	}
	if message.Role == recall.ToolRole {
		if room = min(room, longestResult); message.Arguments != "" {
			quote(message.Arguments, longestArguments)
		}
		if message.Text != "" {
			text += "result:\n"
		}
	}
	if message.Text != "" {
		part, folded := Folded(message, room*9/10)
		quote(part, room+room/10)
		cut = cut || folded
	}
	if cut {
		text += fmt.Sprintf("(cut: start=%d and limit=1 give all of it)\n", message.Number)
	}
	return text
}

// wholeMessage pages through one message, however long, by its bytes: a tool's arguments, and then its result.
func wholeMessage(message recall.Message, offset, room int) string {
	text := messageHeading(message)
	size, passed := len(message.Arguments)+len(message.Text), 0
	for i, part := range []string{message.Arguments, message.Text} {
		skip := len(visible.Cut(part, max(offset-passed, 0)))
		if skip < len(part) {
			if i == 1 && message.Role == recall.ToolRole {
				text += "result:\n"
			}
			rest := strings.TrimSuffix(part[skip:], "\n")
			block, used := quoted(rest, room-len(text))
			if text += block; used < len(rest) {
				return text + fmt.Sprintf("(cut: %d more bytes; call again with offset=%d)\n", size-passed-skip-used, passed+skip+used)
			}
		}
		passed += len(part)
	}
	return text
}
