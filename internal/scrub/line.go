package scrub

import "strings"

// printed finds the secrets in one line of output.
func (f *finder) printed(line string) {
	f.throughColour(line, func(f *finder, line string) {
		line = strings.TrimRight(line, "\r\n")
		f.line(line)
		f.userPatterns(line)
	})
}

func (f *finder) name(text string) {
	_, tokens := scan(text, nil, nil)
	f.vendorTokens(text, tokens)
	f.urlCredentials(text)
	f.userPatterns(text)
}

// lines finds the secrets in a text that stands alone, such as an argument.
func (f *finder) lines(text string) {
	outer := f.memory
	f.memory = memory{}
	start := 0
	for line := range strings.Lines(text) {
		n := len(f.spans)
		f.line(strings.TrimRight(line, "\r\n"))
		f.shift(n, start)
		start += len(line)
	}
	f.memory = outer
}

func (f *finder) line(line string) {
	if rest, ok := strings.CutPrefix(line, "\ufeff"); ok {
		defer f.shift(len(f.spans), len(line)-len(rest))
		line = rest
	}
	if f.privateKey(line) {
		return
	}
	var labelRoom, tokenRoom [8]int
	labels, tokens := scan(line, labelRoom[:0], tokenRoom[:0])
	if len(tokens) > 0 {
		f.vendorTokens(line, tokens)
		f.unlabelledTokens(line, tokens)
	}
	f.urlCredentials(line)
	f.records(line)
	f.continued(line)
	next, labelled := 0, false
	for _, i := range labels {
		if i < next {
			continue
		}
		start, end := skipBack(line, i, nameByte), skip(line, i, nameByte)
		isSource := at(line, start-1) == '/' && oneOf(at(line, end), " :\x00") && isFile(line[start:end]) // src/token.go:12
		if next = end; !isSource {
			next, labelled = f.labelled(line, start, end), true
		}
	}
	if labelled || mayHeadNames(line) {
		f.tableHeader(line)
	}
	if !f.inShell && mayBeCommand(line, labelled) {
		f.printedCommand(line, 0)
	}
	if !f.inShell {
		f.continuedCommand(line)
	}
}
