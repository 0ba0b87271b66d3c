// Package visible makes recorded text safe to show: whatever a terminal would
// obey, or a reader could not see, is spelled out instead.
package visible

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Text spells out control and invisible characters, but keeps newlines and tabs.
func Text(text string) string { return spell(text, true) }

// Line is [Text] for something that must stay on one line.
func Line(text string) string { return spell(text, false) }

func spell(text string, multiline bool) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		char, size := utf8.DecodeRuneInString(text[i:])
		if name := spelling(char, size, multiline); name != "" {
			out.WriteString(text[copied:i])
			out.WriteString(name)
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// spelling gives what stands in for char, or nothing if it may be shown as it is.
func spelling(char rune, size int, multiline bool) string {
	switch {
	case char >= ' ' && char < 0x7f, multiline && (char == '\n' || char == '\t'):
		return ""
	case char < ' ':
		return string('␀' + char) // Unicode's control pictures, which cannot be taken for typed text
	case char == 0x7f:
		return "␡"
	case char == utf8.RuneError && size == 1:
		return "\uFFFD"
	case unicode.In(char, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Zs, unicode.Other_Default_Ignorable_Code_Point),
		unicode.Is(unicode.Variation_Selector, char) && char != emojiSelector:
		return fmt.Sprintf("<U+%04X>", char)
	}
	return ""
}

// emojiSelector follows many ordinary emoji.
const emojiSelector = '\uFE0F'

// Cut shortens text to at most limit bytes, between characters.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// JSON escapes the invisible characters that JSON lets through, which changes no value.
func JSON(data []byte) []byte {
	if !slices.ContainsFunc(data, func(b byte) bool { return b >= 0x7f }) {
		return data
	}
	var out []byte
	for _, char := range string(data) {
		if spelling(char, utf8.UTFMax, true) == "" {
			out = utf8.AppendRune(out, char)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, char) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
