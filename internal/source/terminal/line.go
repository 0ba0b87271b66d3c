package terminal

import (
	"bytes"
	"fmt"
	"strings"

	"nacre/internal/scrub"
)

// A longLine collects the rows of one line. Of an endless one it keeps both ends.
type longLine struct {
	most       int // bytes at each end
	start, end []byte
	lost       int // bytes between the two
}

func (l *longLine) empty() bool { return len(l.start) == 0 && l.lost == 0 }

// whole reports whether all of the line so far is in start.
func (l *longLine) whole() bool { return len(l.end) == 0 && l.lost == 0 }

// skip notes that n bytes of the line never arrived.
func (l *longLine) skip(n int) { l.lost, l.end = l.lost+len(l.end)+max(n, 1), l.end[:0] }

func (l *longLine) add(row []byte) {
	if l.lost == 0 && len(l.start) < l.most {
		l.start = append(l.start, row...)
		return
	}
	if l.end = append(l.end, row...); len(l.end) > 2*l.most {
		l.dropMiddle()
	}
}

func (l *longLine) dropMiddle() {
	extra := max(len(l.end)-l.most, 0)
	l.lost += extra
	l.end = l.end[:copy(l.end, l.end[extra:])]
}

// take gives the line and empties l. A cut may go through a secret or part it from
// its label, so each end is scrubbed first and then loses a margin on that side.
func (l *longLine) take(scrubber *scrub.Scrubber) []byte {
	defer func() { *l = longLine{most: l.most, start: l.start[:0]} }()
	if l.dropMiddle(); l.lost == 0 {
		return append(l.start, l.end...)
	}
	margin := l.most / 16
	start, end := scrubber.Output(string(l.start)).String(), scrubber.Output(string(l.end)).String()
	missing := l.lost + min(margin, len(start)) + min(margin, len(end))
	start, end = start[:max(len(start)-margin, 0)], end[min(margin, len(end)):]
	line := fmt.Appendf(nil, "%s [… about %d bytes of this line are missing …] %s", strings.ToValidUTF8(start, ""), missing, strings.ToValidUTF8(end, ""))
	return bytes.TrimPrefix(line, []byte(" "))
}

func trimmed(line []byte) []byte { return bytes.TrimRight(line, " ") }

// withoutHalfSecret takes the last word off an unfinished line if it may be the
// start of a secret, which no rule finds until it is whole.
func withoutHalfSecret(line string) string {
	word := line[strings.LastIndexAny(line, " \t")+1:]
	_, address, _ := strings.Cut(word, "://")
	_, port, hasColon := strings.Cut(address, ":")
	risky := hasColon && !strings.Contains(port, "@") && strings.Trim(port, digits+"/") != ""
	isAlnum := func(char rune) bool { return strings.ContainsRune(lower+upper+digits, char) }
	for part := range strings.FieldsFuncSeq(word, func(char rune) bool { return !isAlnum(char) }) {
		risky = risky || !isOrdinary(part)
	}
	if risky && !strings.ContainsAny(word[len(word)-1:], `"')]>,;`) {
		return line[:len(line)-len(word)] + "…"
	}
	return line
}

const (
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"
)

// isOrdinary is true of something short, a number, or a word with perhaps a number after it.
func isOrdinary(part string) bool {
	letters := strings.TrimRight(part, digits)
	if len(part) < 6 || letters == "" {
		return len(part) <= 12
	}
	return len(part) <= 14 && (strings.Trim(letters[1:], lower) == "" || len(letters) <= 10 && strings.Trim(letters, upper) == "")
}
