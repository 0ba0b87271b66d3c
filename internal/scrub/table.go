package scrub

import "strings"

const maxColumns = 16

// A table is the columns of a header that was printed above.
type table struct {
	separator byte // ' ' stands for two or more spaces
	columns   int
	labels    [maxColumns]label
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

// tableHeader notes a line of headings, some of which are labels.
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
		if heading != "" && (!(letter | underscore | dash | blank).all(heading) || strings.Count(heading, " ") > 3) {
			return
		}
		if l := classify(strings.ToLower(heading)); l.level > ifRandom || l.kind == "key" {
			t.labels[i], labelled = l.atMost(unlessName), true
			if strings.EqualFold(heading, "secret") { // often the name of one
				t.labels[i].level = ifRandom
			}
		}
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

// records reads the files that give a password a place but no label.
func (f *finder) records(line string) {
	if strings.HasPrefix(line, "user ") && strings.Count(line, " ") == 2 { // a script for ftp
		if start := strings.LastIndexByte(line, ' ') + 1; password.atMost(unlessName).accepts(line[start:]) {
			f.add(line, start, len(line), password.kind)
		}
	}
	if len(line) > reach || !visible.all(line) || strings.Count(line, ":") != 4 {
		return
	}
	// host:port:database:user:password, as in .pgpass
	fields := strings.Split(line, ":")
	port, last := fields[1], fields[4]
	if (port == "*" || digit.all(port) && len(port) >= 4) && letter.count(fields[3]) > 0 && !isHex(fields[3]) && password.accepts(last) {
		f.add(line, len(line)-len(last), len(line), password.kind)
	}
}
