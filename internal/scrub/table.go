package scrub

import (
	"slices"
	"strings"
)

const maxColumns = 16

// A table is the columns of a header that was printed above.
type table struct {
	separator byte // ' ' stands for two or more spaces
	columns   int
	hasValues bool // a column is called "value"
	labels    [maxColumns]label
	about     [maxColumns]bool // the column only describes the secret that its row names
}

// cells returns the bounds of the first cells of a row, without their padding.
func cells(line string, separator byte, room []value) []value {
	mark := string(separator)
	if separator == ' ' {
		mark = "  "
	} else if separator == '|' && strings.Contains(line, "│") {
		mark = "│"
	}
	for i := 0; i < len(line) && len(room) < maxColumns; i += len(mark) {
		start := i
		for at(line, start) == ' ' {
			start++
		}
		i = len(line)
		if n := strings.Index(line[start:], mark); n >= 0 {
			i = start + n
		}
		start = skip(line[:i], start, quote)
		room = append(room, value{start: start, end: max(start, skipBack(line, i, blank|quote))})
	}
	return room
}

var aboutHeadings = &set{list: "id uuid digest sha hash checksum fingerprint thumbprint etag commit version revision created updated"}

// isAbout reports whether line[i] is in a column of digests, ids or the like.
func (t *table) isAbout(line string, i int) bool {
	if t == nil {
		return false
	}
	var room [maxColumns]value
	for column, cell := range cells(line[:min(len(line), 2*reach)], t.separator, room[:0]) {
		if cell.start == i {
			return t.about[column] && !t.hasValues
		}
	}
	return false
}

// mayHeadNames reports whether a line with no label may head a table of names.
func mayHeadNames(line string) bool {
	start := skip(line, 0, blank|other)
	return hasPrefixFold(line[start:], "name") && blank.has(at(line, start+len("name")))
}

// tableHeader notes a line of headings, some of which are labels or describe secrets.
func (f *finder) tableHeader(line string) {
	if f.memory.table != nil || len(line) > 2*reach || strings.HasSuffix(line, ",") || strings.ContainsAny(line, ":=({;/") {
		return
	}
	var t table
	for _, separator := range []string{"|", "│", ",", "\t", "  "} {
		if strings.Contains(strings.TrimSpace(line), separator) {
			t.separator = strings.Replace(separator, "│", "|", 1)[0]
			break
		}
	}
	if t.separator == 0 || t.separator == ',' && strings.Contains(line, ", ") {
		return
	}
	var room [maxColumns]value
	labelled := false
	for i, cell := range cells(line, t.separator, room[:0]) {
		heading := cell.in(line)
		if heading != "" && !technicalWords.hasFold(heading) && (!(letter | underscore | dash | blank).all(heading) || strings.Count(heading, " ") > 3) {
			return
		}
		if l := classify(strings.ToLower(heading)); l.level > ifRandom || l.kind == "key" {
			t.labels[i], labelled = l.atMost(unlessName), true
			if strings.EqualFold(heading, "secret") { // often the name of one
				t.labels[i].level = ifRandom
			}
		}
		var room [8]string
		t.about[i] = t.labels[i].level == never && slices.ContainsFunc(nameParts(heading, room[:0]), aboutHeadings.has)
		t.hasValues = t.hasValues || strings.EqualFold(heading, "value")
		labelled = labelled || t.about[i] && mayHeadNames(line)
		t.columns++
	}
	if labelled {
		header := t
		f.memory.table = &header
	}
}

func (f *finder) tableRow(line string) {
	t := f.memory.table
	if line != "" && alnum.count(line) == 0 {
		return // a rule
	}
	var room [maxColumns]value
	row := cells(line, t.separator, room[:0])
	if len(row) != t.columns {
		f.memory.table = nil
		return
	}
	for i, cell := range row {
		if text := cell.in(line); t.labels[i].accepts(text) && !isCode(text) {
			f.add(line, cell.start, cell.end, t.labels[i].kind)
		}
	}
}
