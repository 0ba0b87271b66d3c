package cli

import (
	"bufio"
	"fmt"
	"strings"
	"time"

	"nacre/internal/recall"
	"nacre/internal/source/histfile"
	"nacre/internal/timeline"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

func momentJSON(moment timeline.Optional) *string {
	if !moment.Known {
		return nil
	}
	return new(time.UnixMilli(moment.Value).UTC().Format(time.RFC3339Nano))
}

// threadJSON is what every object about a thread starts with.
type threadJSON struct {
	ID      string  `json:"id"`
	Agent   string  `json:"agent"`
	Session string  `json:"session"`
	Title   *string `json:"title"`
	Dir     *string `json:"cwd"`
	Resume  *string `json:"resume"`
}

func namesOf(thread recall.Thread) threadJSON {
	return threadJSON{thread.ID.String(), thread.Agent, thread.Session, orNull(thread.Title), orNull(thread.Dir), orNull(thread.Resume)}
}

func toThreadJSON(thread recall.Thread) any {
	var parent *string
	if thread.Parent != 0 {
		parent = new(thread.Parent.String())
	}
	return struct {
		threadJSON
		Project  *string `json:"project"`
		Branch   *string `json:"branch"`
		Model    *string `json:"model"`
		Start    *string `json:"start"`
		Updated  *string `json:"updated"`
		Messages int     `json:"messages"`
		Parent   *string `json:"parent"`
		Subagent bool    `json:"subagent"`
		Goal     *string `json:"goal"`
		Reply    *string `json:"last_reply"`
	}{
		namesOf(thread), orNull(thread.Project), orNull(thread.Branch), orNull(thread.Model), momentJSON(thread.Started), momentJSON(thread.Updated),
		thread.Length, parent, thread.Subagent, orNull(thread.Goal), orNull(thread.Reply),
	}
}

type messageJSON struct {
	threadJSON
	Number    int                `json:"message"`
	Role      string             `json:"role"`
	Time      *string            `json:"time"`
	Text      string             `json:"text"`
	Tool      string             `json:"tool,omitzero"`
	Arguments string             `json:"arguments,omitzero"`
	Failed    bool               `json:"failed,omitzero"`
	Runs      []histfile.RunJSON `json:"runs,omitempty"`
	Match     string             `json:"match,omitzero"`
}

func toMessageJSON(thread recall.Thread, m recall.Message) messageJSON {
	return messageJSON{
		threadJSON: namesOf(thread), Number: m.Number, Role: m.Role, Time: momentJSON(m.Time), Text: m.Text, Tool: m.Tool, Arguments: m.Arguments, Failed: m.Failed,
		Runs: converted(m.Runs, histfile.ToJSON),
	}
}

func toPassageJSON(found recall.Passage, anyTerm bool) messageJSON {
	object := toMessageJSON(found.Thread, found.Message)
	if object.Text, object.Match = strings.TrimSuffix(shortened(found.Line).Text, "\n"), "all"; anyTerm {
		object.Match = "any"
	}
	return object
}

func printIndented(out *bufio.Writer, style, text string) {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return
	}
	if text = indented(text); style != "" {
		text = painter()(style, text)
	}
	fmt.Fprintln(out, text)
}

func joinFacts(facts ...string) string {
	var line []string
	for _, fact := range facts {
		if fact != "" {
			line = append(line, fact)
		}
	}
	return strings.Join(line, "  ")
}

func threadLine(thread recall.Thread, when timeline.Optional, detail string) string {
	paint := painter()
	line := paint(dim, joinFacts(thread.ID.String(), detail, tools.When(when), thread.Agent, visible.Path(thread.Dir), tools.Kinship(thread)))
	if thread.Title != "" {
		line += "  " + paint(bold, visible.Line(thread.Title))
	}
	return line
}

func printThread(out *bufio.Writer, thread recall.Thread) {
	fmt.Fprintln(out, threadLine(thread, thread.Updated, visible.Count(thread.Length, "message")))
	for _, row := range [][2]string{{"goal:  ", thread.Goal}, {"reply: ", thread.Reply}, {"resume:", thread.Resume}} {
		const longest = 160
		if text := strings.Join(strings.Fields(row[1]), " "); len(text) > longest {
			printIndented(out, "", row[0]+" "+visible.Cut(text, longest)+"…")
		} else if text != "" {
			printIndented(out, "", row[0]+" "+text)
		}
	}
}

func callFacts(message recall.Message) string {
	facts := []string{visible.Line(message.Tool)}
	for _, run := range message.Runs {
		if facts = append(facts, "run "+run.ID.String()); run.Exit.Known {
			facts = append(facts, fmt.Sprint("exit ", run.Exit.Value))
		}
	}
	if message.Failed && len(message.Runs) == 0 {
		facts = append(facts, "failed")
	}
	return joinFacts(facts...)
}

func printPassage(out *bufio.Writer, found recall.Passage) {
	fmt.Fprintln(out, threadLine(found.Thread, found.Message.Time, joinFacts(fmt.Sprintf("#%d %s", found.Message.Number, found.Message.Role), callFacts(found.Message))))
	if found.Printed {
		printIndented(out, dim, "$ "+shortened(recall.Line{Text: found.Message.Runs[0].Command}).Text)
	}
	printIndented(out, "", shortened(found.Line).Text)
	if found.Thread.Resume != "" {
		printIndented(out, dim, "resume: "+found.Thread.Resume)
	}
}

func printMessages(out *bufio.Writer, page recall.ThreadPage, wholeResults bool) {
	const longestFolded = 600
	paint, previous := painter(), 0
	printThread(out, page.Thread)
	for _, message := range page.Messages {
		if gap := tools.NotShown(previous, message.Number); page.HandOver && gap != "" {
			fmt.Fprintln(out, paint(dim, strings.TrimSpace(gap)))
		}
		if previous = message.Number; message.Role != recall.ToolRole {
			fmt.Fprintf(out, "\n%s  %s\n", paint(cyan, fmt.Sprintf("#%d %s", message.Number, message.Role)), paint(dim, tools.When(message.Time)))
			printIndented(out, "", message.Text)
			continue
		}
		fmt.Fprintln(out, paint(dim, fmt.Sprintf("#%d %s", message.Number, callFacts(message))))
		arguments, result := message.Arguments, message.Text
		if !wholeResults {
			var cut bool
			if result, cut = tools.Folded(message, longestFolded); cut {
				result += "\n(cut; --results prints all of it)"
			}
			arguments = shortened(recall.Line{Text: arguments}).Text
		}
		printIndented(out, bold, arguments)
		printIndented(out, dim, result)
	}
}
