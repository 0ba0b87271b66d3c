package engine

import (
	"math"
	"slices"
	"unicode/utf8"

	"nacre/internal/llm"
	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// Sizes are in bytes, since each model counts tokens in its own way.
const (
	bytesPerToken   = 3 // prose takes about 4, and paths and logs about 3
	mostForReply    = 4096 * bytesPerToken
	messageOverhead = 32
	shortestText    = 400 // nothing is cut shorter, however small the window
)

const (
	earlierLeftOut = "(The start of this conversation is left out.)"
	middleLeftOut  = "\n[... the middle is left out ...]\n"
)

func size(text scrub.Text) int { return len(text.String()) }

// fit cuts the draft to a window of so many tokens. The files' share does not
// depend on the history, so that they stay the same from one step to the next.
func (d *draft) fit(window int) Prompt {
	room := min(window, math.MaxInt32/bytesPerToken) * bytesPerToken
	room -= min(room/4, mostForReply)
	var prompt Prompt
	var opening []llm.Message
	if len(d.tools) == 0 {
		opening, prompt.Steady = examples(), true
		room -= total(opening)
	}
	for _, tool := range d.tools {
		prompt.Tools = append(prompt.Tools, tool.offer)
		room -= toolSize(tool.offer)
	}
	prompt.System, prompt.Notices = d.system((room - len(instructions)) / 2)
	prompt.Notices = slices.Concat(d.notices, prompt.Notices)
	room -= size(prompt.System)
	situation := d.shorten(d.situation, max(room/4, shortestText))
	room -= size(situation) + len(earlierLeftOut) + messageOverhead

	earlier, newest := d.messages[:d.question], d.messages[d.question:]
	if total(d.messages) > room {
		prompt.Notices = append(prompt.Notices, "the conversation is cut to fit the model's window")
		earlier = d.fitEarlier(earlier, max(room-total(newest), room/4))
		newest = d.fitNewest(newest, room-total(earlier))
	}
	prompt.Messages = slices.Concat(earlier, newest)
	question := &prompt.Messages[len(earlier)]
	question.Text = scrub.Join(situation, question.Text)
	if len(earlier) < d.question {
		prompt.Messages[0].Text = scrub.Join(scrub.Constant(earlierLeftOut+"\n\n"), prompt.Messages[0].Text)
	}
	prompt.Messages = slices.Concat(opening, prompt.Messages)
	return prompt
}

// fitEarlier shortens the long texts before the newest question, and then drops the oldest turns.
func (d *draft) fitEarlier(messages []llm.Message, room int) []llm.Message {
	limit := max(shareOf(messages, room), room/8, shortestText)
	start := len(messages)
	for i, message := range slices.Backward(messages) {
		if room -= capped(message, limit); room < 0 {
			break
		}
		if message.Role == llm.User {
			start = i
		}
	}
	return d.shortenAll(messages[start:], limit)
}

// fitNewest keeps the question and the last round of tools, and shares the room among what it keeps.
func (d *draft) fitNewest(messages []llm.Message, room int) []llm.Message {
	start, left := len(messages), room-capped(messages[0], max(room/4, shortestText))
	for i := len(messages) - 1; i > 0; i-- {
		if left -= capped(messages[i], max(room/32, shortestText)); left < 0 && start < len(messages) {
			break
		}
		if messages[i].Role == llm.Assistant {
			start = i
		}
	}
	messages = slices.Concat(messages[:1], messages[start:])
	return d.shortenAll(messages, max(shareOf(messages, room), shortestText))
}

// measure gives the sizes of a message's texts, and of the rest of it.
func measure(message llm.Message) (texts []int, rest int) {
	texts, rest = []int{size(message.Text)}, size(message.CallID)+messageOverhead
	for _, call := range message.Calls {
		texts, rest = append(texts, size(call.Arguments)), rest+size(call.ID)+size(call.Name)+messageOverhead
	}
	return texts, rest
}

// capped is a message's size once its texts are cut to limit.
func capped(message llm.Message, limit int) int {
	texts, sum := measure(message)
	for _, text := range texts {
		sum += min(text, limit)
	}
	return sum
}

func total(messages []llm.Message) (sum int) {
	for _, message := range messages {
		sum += capped(message, math.MaxInt)
	}
	return sum
}

func requestSize(request llm.Request) int {
	sum := size(request.System) + total(request.Messages)
	for _, tool := range request.Tools {
		sum += toolSize(tool)
	}
	return sum
}

func toolSize(tool llm.Tool) int {
	return size(tool.Name) + size(tool.Description) + size(tool.Schema) + messageOverhead
}

// shareOf is the longest that any text may be, for messages to fit room.
func shareOf(messages []llm.Message, room int) int {
	var sizes []int
	for _, message := range messages {
		texts, rest := measure(message)
		sizes, room = append(sizes, texts...), room-rest
	}
	return fairShare(sizes, room)
}

// fairShare is the largest limit under which sizes add up to no more than room.
func fairShare(sizes []int, room int) int {
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return math.MaxInt
}

func (d *draft) shortenAll(messages []llm.Message, limit int) []llm.Message {
	messages = slices.Clone(messages)
	for i, message := range messages {
		messages[i].Text, messages[i].Calls = d.shorten(message.Text, limit), slices.Clone(message.Calls)
		for j, call := range message.Calls {
			if size(call.Arguments) > limit {
				messages[i].Calls[j].Arguments = scrub.Constant(`{"note":"the arguments are left out"}`)
			}
		}
	}
	return messages
}

// shorten keeps the start of a text and more of its end, where a command says what went wrong.
// Only scrubbed text is ever cut, since half a secret would not be recognised.
func (d *draft) shorten(text scrub.Text, limit int) scrub.Text {
	whole := text.String()
	if len(whole) <= limit {
		return text
	}
	limit -= len(middleLeftOut)
	end := len(whole) - limit*2/3
	for end < len(whole) && !utf8.RuneStart(whole[end]) {
		end++
	}
	return scrub.Join(d.scrubber.Name(visible.Cut(whole, limit/3)), scrub.Constant(middleLeftOut), d.scrubber.Name(whole[end:]))
}

// start keeps only the first bytes.
func (d *draft) start(text scrub.Text, limit int) scrub.Text {
	return scrub.Join(d.scrubber.Name(visible.Cut(text.String(), limit)), scrub.Constant("\n[... the rest is left out]"))
}
