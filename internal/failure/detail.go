package failure

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type detailPatterns struct {
	unrunnable, denied, variable, network, dialling, port, dotted *regexp.Regexp
}

// In each, the one group that takes part in a match is the detail.
var detailPattern = sync.OnceValue(func() *detailPatterns {
	const name = "[`'‘]([\\w.*]+)[`'’]"
	return &detailPatterns{
		unrunnable: anyOf(`^(\S+): (?:cannot execute|(?:\S+: )?bad interpreter|Exec format error)`, `^exec format error: (\S+)$`),
		denied:     anyOf(`^(\S+): Permission denied$`, `^permission denied: (\S+)$`),
		variable:   anyOf(`cannot borrow `+name+` as mutable, as it is not declared`, `cannot assign twice to immutable variable `+name),
		network:    anyOf(`(?i)connect|refused|in use|listen|bind|\bport\b`),
		dialling:   anyOf(`(?i)refused|(?:failed|unable) to connect|(?:n't|not) connect`),
		port:       anyOf(`\bport[ =:]+(\d{2,5})\b`, `(?:\d\.\d+|localhost|::1|[]: ]|(?:tcp |//|to |REFUSED )[\w.-]+):(\d{2,5})\b`),
		dotted:     anyOf(`\bv?(\d+(?:\.\d+){2,3})\b`),
	}
})

// detailIn gives the first that a pattern finds, and the text without it.
func detailIn(pattern *regexp.Regexp, text string) (detail, rest string) {
	groups := pattern.FindStringSubmatchIndex(text)
	for i := 2; i < len(groups); i += 2 {
		if from, to := groups[i], groups[i+1]; from >= 0 {
			return text[from:to], text[:from] + text[to:]
		}
	}
	return "", text
}

// Unnamed gives the error without a name that plainly has no bearing on its cure: that of a script
// that could not be started, or of a variable that was not declared mutable. Otherwise it gives nil. The exit status is zero if unknown.
func (e *Error) Unnamed(exit int64) (unnamed *Error, name string) {
	const redirectionFailed, notExecutable = 1, 126
	if !e.Found() {
		return nil, ""
	}
	p := detailPattern()
	for _, kind := range []*regexp.Regexp{p.unrunnable, p.denied, p.variable} {
		name, rest := detailIn(kind, e.key[0].message)
		// A shell uses the same words of a file that it may not write.
		isScript := exit == notExecutable || exit != redirectionFailed && (strings.HasPrefix(name, "./") || strings.HasSuffix(name, ".sh"))
		if name != "" && (kind != p.denied || isScript) {
			return Read(strings.NewReplacer("``", "", "''", "", "‘’", "").Replace(rest)), name
		}
	}
	return nil, ""
}

// Difference is a detail in which another error is not this one.
type Difference struct{ Ours, Theirs string }

func (e *Error) port() string {
	for _, l := range e.key {
		if port, _ := detailIn(detailPattern().port, l.message); port != "" && detailPattern().network.MatchString(l.message) {
			return port
		}
	}
	return ""
}

// Differences gives the ports, and the addresses or versions, that [Error.Likeness] passed over.
func (e *Error) Differences(other *Error) (found []Difference) {
	if !e.Found() || !other.Found() {
		return nil
	}
	if ours, theirs := e.port(), other.port(); ours != theirs && ours != "" && theirs != "" {
		found = append(found, Difference{"port " + ours, "port " + theirs})
	}
	ours, _ := detailIn(detailPattern().dotted, e.key[0].message)
	theirs, _ := detailIn(detailPattern().dotted, other.key[0].message)
	if ours != theirs && ours != "" && theirs != "" {
		found = append(found, Difference{ours, theirs})
	}
	return found
}

// servicePorts are those of well-known servers. Any other was most likely picked for the occasion.
const servicePorts = "21 22 25 53 80 443 587 1433 1521 2181 2375 2379 3306 4222 5432 5672 6379 6443 8200 8500 9042 9092 9200 11211 11434 26257 27017"

// OtherService gives the port that other could not connect to, if this error is about another service.
func (e *Error) OtherService(other *Error) (port string) {
	ours, theirs, known := e.port(), other.port(), strings.Fields(servicePorts)
	if ours == theirs || ours == "" || theirs == "" || !slices.Contains(known, ours) && !slices.Contains(known, theirs) ||
		!slices.ContainsFunc(e.key, func(l *line) bool { return detailPattern().dialling.MatchString(l.message) }) {
		return ""
	}
	return theirs
}
