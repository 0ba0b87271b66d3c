package terminal

import (
	"bytes"
	"errors"
	"strings"

	"nacre/internal/scrub"
	"nacre/internal/source/terminal/screen"
	"nacre/internal/store/capture"
)

const (
	// recentSize is how much of a command's output its pane shows.
	recentSize = 32 << 10
	// leadIn is scrubbed and thrown away before lines that follow a gap, so that
	// the scrubber knows whether they are inside a private key.
	leadIn = 32 << 10
	// More than flood bytes between two publications are not worth scrubbing yet:
	// most will be in the middle that is dropped.
	flood = 256 << 10
)

// A transcript takes one command's output from bytes to scrubbed lines in its capture.
type transcript struct {
	screen   *screen.Screen
	scrubber *scrub.Scrubber
	series   *scrub.Series
	writer   *capture.Writer
	limit    int
	err      error

	line     longLine
	waiting  []byte // final lines that are not scrubbed yet
	first    int    // the number of the first of them
	afterGap bool   // lines before them were dropped
	arrived  int    // bytes since the last publication
	written  int
	recent   capture.Lines[string] // the last lines written
}

func newTranscript(writer *capture.Writer, scrubber *scrub.Scrubber, limit int, at size) *transcript {
	t := &transcript{scrubber: scrubber, series: scrubber.NewSeries(), writer: writer, limit: limit, first: 1}
	t.line.most, t.recent.First = limit/4, 1
	t.screen = screen.New(at.columns, at.rows, t.addRow)
	return t
}

func (t *transcript) addRow(row []byte, endsLine bool) {
	t.arrived += len(row) + 1
	if !endsLine || !t.line.empty() {
		if t.line.add(row); !endsLine {
			return
		}
		// What was left off the start of so long a line has served as the lead-in.
		t.afterGap = t.afterGap && (len(t.waiting) > 0 || t.line.lost == 0 || len(t.line.end) < leadIn)
		row = t.line.take(t.scrubber)
	}
	t.waiting = append(append(t.waiting, trimmed(row)...), '\n')
	if len(t.waiting) > t.limit+2*leadIn {
		t.writeHead()
		t.drop(len(t.waiting) - t.limit/2 - 2*leadIn)
	}
}

// lineEnd gives the end of the waiting line that holds the byte before offset.
func (t *transcript) lineEnd(offset int) int {
	if offset = min(offset, len(t.waiting)); offset <= 0 {
		return 0
	}
	return offset + bytes.IndexByte(t.waiting[offset-1:], '\n')
}

// lineStart gives the start of the waiting line that holds the byte at offset.
func (t *transcript) lineStart(offset int) int {
	return bytes.LastIndexByte(t.waiting[:max(offset, 0)], '\n') + 1
}

func (t *transcript) advance(n int) {
	t.first += bytes.Count(t.waiting[:n], []byte("\n"))
	t.waiting = t.waiting[:copy(t.waiting, t.waiting[n:])]
}

func (t *transcript) drop(about int) {
	if n := t.lineStart(about); n > 0 {
		t.advance(n)
		t.afterGap = true
	}
}

// lose notes that some output never arrived.
func (t *transcript) lose(lost loss) {
	if t.screen.FullScreen() {
		return
	}
	t.screen.Unprint(1 << 30) // the unfinished line may end in half a secret
	t.screen.Flush()
	each := lost.bytes / (lost.lines + 1)
	if len(t.line.start) > 0 {
		if t.line.skip(each); lost.lines == 0 {
			return
		}
		t.addRow(nil, true)
		lost.lines--
	}
	t.writeHead()
	t.advance(len(t.waiting))
	t.first, t.afterGap = t.first+lost.lines, true
	t.line.skip(each) // the next line has lost its start
}

func (t *transcript) writeHead() {
	if room := t.writer.HeadRoom(); room > 0 && !t.afterGap {
		t.write(t.lineEnd(room + 1))
	}
}

func (t *transcript) writeAll() {
	if t.afterGap {
		n := t.leadInEnd(t.limit / 2)
		t.series.Next(string(t.waiting[max(n-2*leadIn, 0):n]))
		t.advance(n)
		t.afterGap = n == 0
	}
	t.write(len(t.waiting))
}

// leadInEnd gives where the last waiting lines start, about keep bytes of them, with a lead-in before.
func (t *transcript) leadInEnd(keep int) int {
	return max(t.lineStart(len(t.waiting)-keep), t.lineEnd(min(leadIn, len(t.waiting)/2)))
}

func (t *transcript) write(n int) {
	if n == 0 {
		return
	}
	lines := capture.Lines[scrub.Text]{First: t.first, Text: t.series.Next(string(t.waiting[:n]))}
	t.advance(n)
	if t.err == nil {
		t.err = t.writer.Append(lines)
	}
	t.written += n
	t.recent = followedBy(t.recent, lines)
}

func followedBy(old capture.Lines[string], lines capture.Lines[scrub.Text]) capture.Lines[string] {
	if old.First+strings.Count(old.Text, "\n") != lines.First {
		old = capture.Lines[string]{First: lines.First}
	}
	old.Text += lines.Text.String()
	// A longer line is still shown, in part.
	lastLine := len(old.Text) - strings.LastIndexByte(strings.TrimSuffix(old.Text, "\n"), '\n') - 1
	old = capture.LastLines(old, max(recentSize, lastLine))
	if len(old.Text) > recentSize {
		old.Text = strings.ToValidUTF8(old.Text[:recentSize-8], "") + "…\n"
	}
	old.Text = strings.Clone(old.Text)
	return old
}

// publish stores what is final, and the screen as it stands. Of the line at the cursor
// it keeps what unfinished gives, and if that is nothing, no later line either.
// It gives the last lines, and whether some are yet to be stored.
func (t *transcript) publish(unfinished func(line string) string) (recent capture.Lines[scrub.Text], behind bool) {
	if behind = t.arrived > flood; behind {
		t.writeHead()
	} else {
		t.writeAll()
	}
	t.arrived = 0

	series, from := t.series.Fork(), 0
	if t.afterGap || len(t.waiting) > recentSize+leadIn {
		from = t.leadInEnd(recentSize)
		series.Next(string(t.waiting[max(from-leadIn, 0):from]))
	}
	text := string(t.waiting[from:]) + t.onScreen(unfinished)
	shown := capture.Lines[scrub.Text]{First: t.first + bytes.Count(t.waiting[:from], []byte("\n")), Text: series.Next(text)}
	t.update(capture.Progress[scrub.Text]{Screen: shown})
	return t.rescrubbed(followedBy(t.recent, shown)), behind
}

func (t *transcript) onScreen(unfinished func(string) string) string {
	lines, cursor := t.screen.Rest()
	if len(lines) == 0 || len(t.line.start) > flood || !t.line.whole() {
		return ""
	}
	lines[0] = string(t.line.start) + lines[0]
	if cursor < len(lines) && lines[cursor] != "" {
		if lines[cursor] = unfinished(lines[cursor]); lines[cursor] == "" {
			lines = lines[:cursor]
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// finish stores the rest, and gives the last lines.
func (t *transcript) finish() capture.Lines[scrub.Text] {
	if t.screen.Flush(); !t.line.empty() {
		t.addRow(nil, true)
	}
	// A lone line after a gap has lost its start already, and is all that can tell of the gap.
	t.afterGap = t.afterGap && t.lineEnd(1) < len(t.waiting)
	t.writeHead()
	t.writeAll()
	t.update(capture.Progress[scrub.Text]{Finished: t.err == nil})
	return t.rescrubbed(t.recent)
}

func (t *transcript) update(progress capture.Progress[scrub.Text]) {
	progress.FullScreen, progress.Rules = t.screen.WasFullScreen, t.scrubber.Version()
	t.err = errors.Join(t.err, t.writer.Update(progress))
}

func (t *transcript) rescrubbed(lines capture.Lines[string]) capture.Lines[scrub.Text] {
	return capture.Lines[scrub.Text]{First: lines.First, Text: t.scrubber.Output(lines.Text)}
}
