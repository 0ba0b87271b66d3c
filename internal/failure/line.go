package failure

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// rank is how much a line says about why a command failed.
type rank uint8

const (
	noise      rank = iota // a stack frame, quoted source, advice
	closing                // a runner's word that something below it failed
	plain                  // anything else, warnings included
	suspect                // has a word such as "denied"
	logged                 // an error in a log, which a program may well have survived
	grave                  // has a word such as "failed"
	testName               // names a test that failed
	diagnostic             // is marked as an error, or has a place in a source file
)

// line is one line of an output, taken apart.
type line struct {
	text    string
	tag     string // what a tool puts before all its lines, such as "npm error"
	message string // without that, a time or a place in a file
	indent  int
	located bool
	rank    rank
	phrase
}

type patterns struct {
	escape, stamp, tag, speaker, place, pointed, hint, marker, test, closing, advice, frame, warning, label *regexp.Regexp
}

func anyOf(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(alternatives, "|"))
}

var pattern = sync.OnceValue(func() *patterns {
	start := func(alternatives ...string) *regexp.Regexp {
		return anyOf(`^(?:` + strings.Join(alternatives, "|") + `)`)
	}
	return &patterns{
		escape: anyOf(`[\x1b␛]\[[0-9;?]*[a-zA-Z]`),
		stamp:  start(`\[?(?:[A-Z][a-z]{2},? +){0,2}(?:[\d/-]+[ T])?\d\d:\d\d:\d\d[\d.,:+Z-]*(?: [AP]M)?\]? *`),
		tag:    start(`\[[\w :./-]{1,30}\](?: |$)`, `npm (?:error|ERR!|warn|WARN|notice) ?`, `E(?:  |$)`, `[a-zA-Z][\w.-]* +\| `, `#\d+ [\d.]+ `, `remote: `),
		speaker: start(`-?(?:/[\w/]*/)?(?:ba|z|da|k|fi)?sh: (?:(?:eval|-c): )?(?:line \d+: |\d+: )?`, `\S+: line \d+: `, `\S+\.sh: \d+: `,
			`(?:zsh|\(eval\)):\d+: `, `g?make(?:\[\d+\])?: `, `/\S*/(?:ld|python)[\w.]*: `),
		place:   start(`(?:vet: )?(?:\S+\.[a-zA-Z]\w*|\S*[Mm]akefile)(?::\d+(?::\d+)?(?::| -)|:\[\d+,\d+\]|\(\d+,\d+\):|:\(\.\S+\):) *`),
		pointed: start(`\|[ |_-]*\^+[ -]+`),
		hint: anyOf(`(?i)[.;,]? \(?did you mean.*`, ` -> \[Help \d\]`, ` (?:on|for) project [\w.:-]+`, `current branch \S+`, ` of package .*`,
			` POM for \S+`, ` \(got '\S+@\S+'\)`, `, needed by .*`, ` near "\.\.\..*`, `\] +\S+ -> \S+`),
		marker: start(`(?i:(?:\S+: )?(?:fatal|error|panic|fatal error)(?:\[\w+\]| [A-Z]+\d+)?:)`, `(?:Uncaught |Caused by: |Exception in thread ".*" )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)`,
			`\*\*\* `, `thread .* panicked`, `CONFLICT `, `! \[`),
		test: start(`--- FAIL`, `(?:FAILED|FAIL:|ERROR:?) \S*(?:::|test_)`, `not ok `, `[✗✖✘✕×●] `, `test \S+ \.\.\. FAILED`, `\S+ .*<<< (?:FAILURE|ERROR)`),
		closing: start(`\*\*\* (?:\[|Waiting)`, `FAIL\s`, `Traceback `, `(?:error|ERROR): (?:could not compile|aborting due|test failed|failed to push|process didn't exit|subprocess-exited|Failed (?:to build|building))`,
			`Failed to execute goal.*(?:Compilation failure|test failures)`, `(?:\S+ )?(?:Error: )?(?i:command) (?:failed|sh -c)`, `Lifecycle script`, `\S*CalledProcessError`, `(?:collect2|clang): error: l`,
			`Tests? (?:run|result|Suites):`, `[_=!]{3,} `, `(?:During handling of|The above exception)`, `ImportError while`, `ERROR \S+$`, `Automatic merge failed`,
			`\S+: (?:Error is not recoverable|Child returned status|Exiting with failure status|Error exit delayed)`, `(?:\S+ )?did not run successfully`),
		advice: start(`(?i:(?:= )?(?:hint|help|note|usage):|see |(?:\*+ )?please |try |run |re-run |for (?:more|further) |to see |a complete log|log files|require stack|stack backtrace)`,
			`(?:location|workspace|location searched|required by package|While resolving):? `, `# `, `(?:Entering|Leaving) directory`, `Node\.js v`, `\S+: [Ii]n function`, `In file included`),
		frame:   start(`at `, `File "`, `from \S+:\d`, `goroutine \d`, `--> `, `\d* *\|`, `> `, `\.\.\. `, `(?:- )?[\w./:@-]*[/.][\w./:@-]*(?:\(.*\)| \+0x\w+)?$`, `in \S+$`, `throw `),
		warning: start(`(?i:(?:\S+: )?\w*warn(?:ing)?\b)`),
		label:   start(`[\w ]{1,24}: +\S`),
	}
})

// classify takes a line apart. Its neighbours tell whether it is quoted source code.
func classify(texts []string, i int) line {
	p, l := pattern(), line{text: texts[i]}
	rest := strings.TrimRight(l.text, " \t\r")
	cut := func(prefix *regexp.Regexp) (found string) {
		found = prefix.FindString(rest)
		rest = rest[len(found):]
		return found
	}
	stamped := cut(p.stamp) != ""
	for tag := cut(p.tag); tag != ""; tag = cut(p.tag) {
		l.tag += tag
		stamped = cut(p.stamp) != "" || stamped
	}
	l.indent = len(rest) - len(strings.TrimLeft(rest, " \t"))
	rest = rest[l.indent:]
	spoken := cut(p.speaker) != ""
	l.located = cut(p.place) != ""
	remark := cut(p.pointed) != "" // on the source above it
	l.message = rest
	l.phrase = parsePhrase(withoutHints(rest))
	if i+1 < len(texts) && isPointer(texts[i+1]) || i > 0 && l.indent > 0 && strings.HasPrefix(strings.TrimSpace(texts[i-1]), `File "`) {
		return l
	}
	if l.rank = l.judge(spoken); stamped && l.rank > logged {
		l.rank = logged
	} else if remark {
		l.rank = min(l.rank, plain)
	}
	return l
}

// withoutHints drops the parts of a message that depend on the project rather than on the error.
func withoutHints(message string) string {
	if !holdsAny(message, "you mean", " -> ", " project ", " branch ", " of package ", " POM ", " needed by ", " near ", " (got ") {
		return message // spares most lines the slow pattern
	}
	return pattern().hint.ReplaceAllString(message, "")
}

func holdsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// isSystemError recognises the words of a shell or of the operating system, with or without a capital.
func (l *line) isSystemError() bool {
	return holdsAny(l.message, "not found", "o such file", "ermission denied", "lready in use", "onnection refused", "o space left", "o module named", "egmentation fault", "nknown command")
}

// isPointer recognises the carets that a compiler puts under a line of source.
func isPointer(text string) bool {
	return strings.Contains(text, "^") && strings.Trim(text, " \t\r^~") == ""
}

func (l *line) judge(spoken bool) rank {
	p, tag := pattern(), strings.ToLower(l.tag)
	severity, _ := Judge(l.message)
	tagged := strings.Contains(tag, "err") || strings.Contains(tag, "fatal") || strings.HasPrefix(l.tag, "E ")
	switch {
	case len(l.words) == 0 && severity == Harmless, p.advice.MatchString(l.message), p.frame.MatchString(l.message) && !p.marker.MatchString(l.message):
		return noise
	case p.warning.MatchString(l.message), strings.Contains(tag, "warn"), strings.Contains(tag, "notice"):
		return plain
	case p.closing.MatchString(l.message), l.generic && !strings.HasSuffix(l.message, "Error"), strings.HasPrefix(tag, "npm") && strings.HasPrefix(l.message, "path ") && l.isPlace():
		return closing
	case p.test.MatchString(l.message):
		return testName
	case l.located && l.indent == 0, tagged, p.marker.MatchString(l.message):
		return diagnostic
	case l.indent == 0 && (spoken && severity > Harmless || strings.Contains(l.message, ": ") && l.isSystemError()):
		return diagnostic
	case severity == Grave && !strings.ContainsAny(l.message, "✓✔"):
		return grave
	case severity == Suspect, slices.ContainsFunc(l.words, func(word string) bool { return complaints()[word] }):
		return suspect
	}
	return plain
}

// isPlace is true of a line that ends in a directory's name rather than a file's.
func (l *line) isPlace() bool {
	return !strings.Contains(l.message[strings.LastIndexByte(l.message, '/')+1:], ".")
}

// continues reports whether l is more of the message that first began.
func (l *line) continues(first *line) bool {
	if l.tag != "" && l.tag == first.tag || l.indent > first.indent {
		return true
	}
	return l.rank < diagnostic && (pattern().label.MatchString(l.message) || strings.HasSuffix(l.message, "by:"))
}

func (l *line) isAssertion() bool {
	return slices.ContainsFunc(l.words, func(word string) bool { return strings.Contains(word, "assert") })
}
