package notes

import (
	"testing"

	"github.com/go-json-experiment/json"
)

func FuzzTodos(f *testing.F) {
	f.Add(`{"todos":[{"id":1.0,"text":"a","status":"In progress","x":[]},{"id":"1","text":"b"}],"more":1}`)
	f.Add(`[{"id":9223372036854775807,"text":"a"},{"text":"b"},{"text":"c"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseTodos(text)
		if err != nil {
			return
		}
		saved, err := json.Marshal(file)
		again, againErr := parseTodos(string(saved))
		if err != nil || againErr != nil || len(again.Todos) != len(file.Todos) {
			t.Fatalf("saved as %s: %v, %v", saved, err, againErr)
		}
		seen := map[string]bool{}
		for _, entry := range file.Todos {
			if seen[entry.id()] {
				t.Errorf("two have the id %s", entry.id())
			}
			seen[entry.id()] = true
		}
	})
}
