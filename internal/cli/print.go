package cli

import (
	"bufio"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/visible"
)

// printing buffers a command's results, and reports a failure to write them.
func printing(work func(out *bufio.Writer) error) error {
	clearProgress()
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	if err := work(out); err != nil {
		return err
	}
	return out.Flush()
}

// printJSON writes one object on one line.
func printJSON(out io.Writer, value any) error {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err == nil {
		_, err = out.Write(append(visible.JSON(data), '\n'))
	}
	return err
}

// Styles, as SGR parameters.
const (
	bold  = "1"
	dim   = "2"
	red   = "31"
	green = "32"
	cyan  = "36"
)

// painter gives a function that styles text, or leaves it plain where styles are not wanted.
func painter() func(style, text string) string {
	if !isTerminal(os.Stdout) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return func(_, text string) string { return text }
	}
	return func(style, text string) string { return "\x1b[" + style + "m" + text + "\x1b[m" }
}
