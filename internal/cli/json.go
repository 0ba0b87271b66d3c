package cli

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/visible"
)

// printJSON writes one object on one line.
func printJSON(out io.Writer, value any) error {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err == nil {
		_, err = out.Write(append(visible.JSON(data), '\n'))
	}
	return err
}

func converted[From, To any](list []From, convert func(From) To) []To {
	all := make([]To, len(list))
	for i, each := range list {
		all[i] = convert(each)
	}
	return all
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
