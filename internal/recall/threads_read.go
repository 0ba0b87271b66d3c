package recall

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"nacre/internal/ingest"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// The roles of messages.
const (
	UserRole      = string(transcript.User)
	AssistantRole = string(transcript.Assistant)
	ToolRole      = string(transcript.Tool)
	SummaryRole   = string(transcript.Summary)
)

// Roles are the values of ThreadRequest.Roles.
func Roles() []string { return []string{UserRole, AssistantRole, ToolRole, SummaryRole} }

// Message is one step of a thread.
type Message struct {
	Number int // from 1; a forgotten message leaves a gap
	Role   string
	Time   timeline.Optional // Unix milliseconds
	Text   string            // for a tool, its result, if that was asked for

	Tool, Arguments string
	Failed          bool
	Runs            []timeline.Run // the commands that it ran
	Match           int            // the byte of Text at which the query first matches
}

// ThreadRequest asks for some messages of a thread.
type ThreadRequest struct {
	ID string // the start of its id or of the agent's own, or "latest"
	// Start is the first message; a negative one counts from the end. With zero and no
	// Query, the answer is a hand-over: the goal and the latest turns, with few tool calls.
	Start   int
	Limit   int // zero for no limit
	Query   string
	Roles   []string
	Results bool // give every tool's result, and not only those of failures and of what was asked for
	Caller  Caller
}

// ThreadPage is some messages of a thread, in order.
type ThreadPage struct {
	Thread
	Messages []Message
	HandOver bool
	Next     int // the next message that would be shown, or zero
	Notes    []string
}

// threadRead is a ThreadRequest, checked and made ready.
type threadRead struct {
	ThreadRequest
	terms *fulltext.Terms
}

// ReadThread gives part of a conversation.
func (m *Memory) ReadThread(request ThreadRequest) (page ThreadPage, err error) {
	read, err := request.resolve()
	if err != nil {
		return page, err
	}
	c, _ := ThreadFilter{Caller: request.Caller}.resolve() // nothing in it can be wrong
	notes, err := m.lookAtThreads(c, func(v *threadView) error {
		thread, err := v.threadByID(request.ID, c)
		if err != nil {
			return err
		}
		page = ThreadPage{Thread: v.shown(thread), HandOver: read.Start == 0 && read.terms == nil}
		if page.HandOver {
			page.Messages = v.handOver(thread.ID, read)
		} else {
			page.Messages, page.Next = v.onwards(thread.ID, read)
		}
		return nil
	})
	page.Notes = notes
	return page, err
}

func (request ThreadRequest) resolve() (*threadRead, error) {
	if request.Limit < 0 {
		return nil, badArgument("limit cannot be negative")
	}
	read := &threadRead{ThreadRequest: request}
	read.Limit = cmp.Or(read.Limit, math.MaxInt32)
	read.Roles = strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(request.Roles, " "), ",", " ")))
	for _, role := range read.Roles {
		if err := checkChoice("a role", role, Roles()); err != nil {
			return nil, err
		}
	}
	// A word with no letter or digit cannot be searched for, but need not spoil a query.
	if words := strings.Fields(request.Query); len(words) > 0 {
		wordless := func(word string) bool { _, err := fulltext.ParseTerms([]string{word}); return err != nil }
		terms, err := fulltext.ParseTerms(slices.DeleteFunc(words, wordless))
		if err != nil {
			return nil, badArgument("query: %w", err)
		}
		read.terms = &terms
	}
	read.Results = read.Results || read.terms != nil || slices.Contains(read.Roles, ToolRole)
	return read, nil
}

func (r *threadRead) wants(message bulk.Message) bool {
	return len(r.Roles) == 0 || slices.Contains(r.Roles, message.Role)
}

func firstWithRole(messages iter.Seq[bulk.Message], role string) bulk.Message {
	for message := range messages {
		if message.Role == role {
			return message
		}
	}
	return bulk.Message{}
}

// handOver goes back from the end. Of each stretch of tool calls it keeps the last two, and the last failure.
func (v *threadView) handOver(id timeline.ID, read *threadRead) (messages []Message) {
	const lastCalls = 2
	calls, failures := 0, 0
	for stored := range v.long.MessagesBack(id) {
		if len(messages) == read.Limit {
			break
		}
		if stored.Role == UserRole {
			calls, failures = 0, 0
		} else if stored.Role == ToolRole && len(read.Roles) == 0 {
			failed := stored.Failed && !callsUs(stored)
			if calls++; failed {
				failures++
			}
			if calls > lastCalls && (!failed || failures > 1) {
				continue
			}
		}
		if read.wants(stored) {
			messages = v.appendMessage(messages, stored, read.Results || stored.Failed)
		}
	}
	goal := firstWithRole(v.long.MessagesFrom(id, 1), UserRole)
	if last := len(messages) - 1; goal.Doc != 0 && read.wants(goal) && last >= 0 && goal.Number < messages[last].Number {
		messages = v.appendMessage(messages, goal, false)
	}
	slices.Reverse(messages)
	return messages
}

func (v *threadView) onwards(id timeline.ID, read *threadRead) (messages []Message, next int) {
	from := read.Start
	if back := -read.Start; back > 0 {
		for stored := range v.long.MessagesBack(id) {
			if read.wants(stored) {
				if from, back = stored.Number, back-1; back == 0 {
					break
				}
			}
		}
	}
	for stored := range v.long.MessagesFrom(id, from) {
		if !read.wants(stored) {
			continue
		}
		count := len(messages)
		messages = v.appendMessage(messages, stored, read.Results || stored.Failed || stored.Number == from)
		if len(messages) > count && read.terms != nil && !messages[count].find(*read.terms) {
			messages = messages[:count]
		}
		if len(messages) > read.Limit {
			return messages[:read.Limit], stored.Number
		}
	}
	return messages, 0
}

// find reports whether a message holds every term, and notes where.
func (m *Message) find(terms fulltext.Terms) bool {
	if !fulltext.Plain(m.Arguments+"\n"+m.Text).Find(terms, 1).All {
		return false
	}
	if spots := fulltext.Plain(m.Text).Find(terms, 1).Spots; len(spots) > 0 {
		m.Match = len(fulltext.Plain(m.Text).Lines(1, spots[0].Line-1)) + spots[0].Byte
	}
	return true
}

// appendMessage adds nothing for one whose run was forgotten a moment ago.
func (v *threadView) appendMessage(messages []Message, stored bulk.Message, withResult bool) []Message {
	message, live := v.messageFacts(stored)
	if !live {
		return messages
	}
	said := v.ingester.ShownMessage(v.long, stored)
	message.Tool, message.Arguments = said.Tool, strings.TrimSuffix(said.Arguments, "\n")
	if stored.Role == ToolRole && !withResult {
		return append(messages, message)
	}
	if message.Text = said.Body; message.Text == "" {
		for _, run := range message.Runs {
			if output := v.storedOutput(v.long, run); output != nil {
				message.Text += fulltext.Whole(output.text)
			}
		}
	}
	return append(messages, message)
}

// messageFacts gives a message without its text.
func (v *threadView) messageFacts(stored bulk.Message) (message Message, live bool) {
	message = Message{Number: stored.Number, Role: stored.Role, Time: stored.Time, Failed: stored.Failed}
	if stored.Role != ToolRole {
		return message, stored.Role != ""
	}
	for _, link := range v.long.RunsOf(stored.Doc) {
		if record := v.Record(link.Row); record.ID == link.Run && record.Command != 0 {
			message.Runs = append(message.Runs, record.Run(v.text))
		} else if ingest.IsForgotten(link, v.Tx) {
			return message, false
		}
	}
	return message, true
}
