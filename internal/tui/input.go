package tui

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	escapeWait = 30 * time.Millisecond // for the rest of a sequence; then it was the Esc key
	pasteWait  = 5 * time.Second
)

// Key is a key or a paste.
type Key struct {
	Name        string // such as "ctrl+r" or "A"; a paste has none
	Text        string // what it types
	AfterEscape *Key   // what it is if its Alt was really an Esc
}

// keyReader reads a byte at a time, so that it never takes what was typed for the shell.
type keyReader struct {
	next    func(wait time.Duration) (b byte, ok bool, err error)
	pending []byte
	decoder uv.EventDecoder
}

// read gives no key if the wait ends or the terminal is resized.
func (r *keyReader) read(wait time.Duration) (k Key, ok bool, err error) {
	for {
		if len(r.pending) == 0 {
			if ok, err = r.more(wait); !ok {
				return Key{}, false, err
			}
		}
		for r.unfinished() {
			if ok, _ = r.more(escapeWait); !ok { // an error comes again with the next key
				break
			}
		}
		size, event := r.decoder.Decode(r.pending)
		sequence := r.pending[:max(size, 1)]
		r.pending = r.pending[len(sequence):]
		switch event := event.(type) {
		case uv.PasteStartEvent:
			return Key{Text: r.paste()}, true, nil
		case uv.KeyPressEvent:
			k = Key{Name: event.String(), Text: event.Text}
			if _, rest := r.decoder.Decode(sequence[1:]); len(sequence) == 2 && sequence[0] == ansi.ESC {
				if rest, isKey := rest.(uv.KeyPressEvent); isKey {
					k.AfterEscape = &Key{Name: rest.String(), Text: rest.Text}
				}
			}
			return k, true, nil
		}
	}
}

func (r *keyReader) more(wait time.Duration) (bool, error) {
	b, ok, err := r.next(wait)
	if ok {
		r.pending = append(r.pending, b)
	}
	return ok, err
}

func (r *keyReader) unfinished() bool {
	const longestSequence = 256
	if r.pending[0] != ansi.ESC {
		return !utf8.FullRune(r.pending)
	}
	if len(r.pending) <= 2 {
		return len(r.pending) == 1 || strings.IndexByte("[O]P_^X\x1b", r.pending[1]) >= 0
	}
	size, event := r.decoder.Decode(r.pending)
	_, unknown := event.(uv.UnknownEvent)
	// An ESC at the end may be the first half of a string's terminator.
	return len(r.pending) < longestSequence && (unknown && size == len(r.pending) || r.pending[len(r.pending)-1] == ansi.ESC)
}

// paste reads to the end of a paste. It cuts only one that every editor will refuse.
func (r *keyReader) paste() string {
	const longest = 1 << 20
	end := []byte(ansi.BracketedPasteEnd)
	for !bytes.HasSuffix(r.pending, end) {
		if ok, _ := r.more(pasteWait); !ok {
			break
		}
		if len(r.pending) > longest+len(end) {
			r.pending = append(r.pending[:longest], r.pending[longest+1:]...)
		}
	}
	text := string(bytes.TrimSuffix(r.pending, end))
	r.pending = nil
	return text
}
