package tools

import (
	"encoding/json"
	"testing"
)

func FuzzArguments(f *testing.F) {
	f.Add(`{"id":"last","terms":"[\"a\"]","ranges":"[[1,-1]]","limit":"3","failed":"true","cursor":"0.1.a.b","start":-1,"text":1}`)
	f.Add(`{"id":"a","terms":["a",1],"ranges":"1-5,9"}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		for _, tool := range All() {
			if err := Decode(tool.New().Params(), json.RawMessage(arguments)); err == nil && arguments != "" && !json.Valid([]byte(arguments)) {
				t.Errorf("%s took what is not JSON", tool.Name)
			}
		}
	})
}
