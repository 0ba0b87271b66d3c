package scrub

import "nacre/internal/cmdline"

// maxPasses bounds the search for text that scrubbing leaves alone.
const maxPasses = 8

// A finder collects the secrets of one text.
type finder struct {
	*Scrubber
	spans  []span
	memory memory
	// inShell is set while reading a command's raw text, where only the parsed
	// words can tell how far an unquoted value goes.
	inShell bool
	// inMessage is set while reading the words of a command such as git commit.
	inMessage bool
}

// add records text[start:end] as a secret, unless the user excepted it.
func (f *finder) add(text string, start, end int, kind string) {
	if start >= end {
		return
	}
	for _, re := range f.exceptions {
		if m := re.FindStringIndex(text[start:end]); m != nil && m[1]-m[0] == end-start {
			return
		}
	}
	f.spans = append(f.spans, span{start, end, kind})
}

// shift moves the spans found since there were n of them.
func (f *finder) shift(n, by int) {
	for i := n; i < len(f.spans); i++ {
		f.spans[i].start += by
		f.spans[i].end += by
	}
}

// locate turns the spans found in w.Text, since there were n, into spans of the whole text.
func (f *finder) locate(n int, w *cmdline.Word) {
	if len(f.spans) == n {
		return
	}
	found := merge(f.spans[n:])
	f.spans = f.spans[:n]
	for _, s := range found {
		for _, r := range w.Locate(s.start, s.end) {
			f.spans = append(f.spans, span{r.Start, r.End, s.kind})
			s.kind = ""
		}
	}
}

// settle masks what find finds until it finds no more, since a mask can change
// how its neighbours read. Only the last pass leaves a trace in the memory, so
// later lines read the same when they are scrubbed again.
func (f *finder) settle(text string, find func(*finder, string)) string {
	before := f.memory
	for range maxPasses {
		f.spans, f.memory = f.spans[:0], before
		find(f, text)
		if len(f.spans) == 0 {
			break
		}
		masked := render(text, f.spans)
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

func (f *finder) userPatterns(text string) {
	for _, re := range f.patterns {
		for _, m := range re.FindAllStringSubmatchIndex(text, -1) {
			start, end := firstGroup(m)
			f.add(text, start, end, "custom")
		}
	}
}

// firstGroup returns the first group that took part in a match, or the match.
func firstGroup(match []int) (start, end int) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return match[i], match[i+1]
		}
	}
	return match[0], match[1]
}
