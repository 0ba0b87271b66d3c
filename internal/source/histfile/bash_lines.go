package histfile

import "strings"

// mostLines keeps a stray quote from being taken for the start of a huge command.
const mostLines = 500

// wholeCommand gives the command that a line begins, if the lines after it finish
// one, and where they end. In a file without times, bash writes quoted newlines and
// here-documents as they are. It takes its own copy of source, to read ahead in.
func wholeCommand(first string, source lines) (whole string, end int64) {
	var open unfinished
	if open.read(first); !open.pending() {
		return "", 0
	}
	for parts := []string{first}; len(parts) < mostLines; {
		line, _, _, ok := source.next()
		if !ok || bashStamp(line).Known {
			break
		}
		parts = append(parts, line)
		if open.read(line); !open.pending() {
			return strings.Join(parts, "\n"), source.base + int64(source.pos)
		}
	}
	return "", 0
}

// unfinished is what a command still waits for.
type unfinished struct {
	quote      byte
	delimiters []string
}

func (u *unfinished) pending() bool { return u.quote != 0 || len(u.delimiters) > 0 }

func (u *unfinished) read(line string) {
	if u.quote == 0 && len(u.delimiters) > 0 {
		if strings.TrimLeft(line, "\t") == u.delimiters[0] {
			u.delimiters = u.delimiters[1:]
		}
		return
	}
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case b == '\\' && u.quote != '\'':
			i++
		case u.quote != 0:
			if b == u.quote {
				u.quote = 0
			}
		case b == '\'' || b == '"':
			u.quote = b
		case b == '#' && (i == 0 || line[i-1] == ' '):
			return
		case strings.HasPrefix(line[i:], "<<<"):
			i += 2
		case strings.HasPrefix(line[i:], "<<"):
			word := strings.TrimLeft(strings.TrimPrefix(line[i+2:], "-"), " ")
			word = word[:strings.IndexAny(word+" ", " ;|&<>)")]
			u.delimiters = append(u.delimiters, strings.Trim(word, `'"\`))
			i++
		}
	}
}
