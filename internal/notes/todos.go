package notes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/visible"
)

const todosName = "todos.json"

// The statuses of a TODO.
const (
	StatusOpen       = "open"
	StatusInProgress = "in_progress"
	StatusDone       = "done"
)

// Statuses lists them.
func Statuses() []string { return []string{StatusOpen, StatusInProgress, StatusDone} }

// Who adds a TODO.
const (
	ByUser  = "user"
	ByAgent = "agent"
)

// Todo is one item.
type Todo struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Status string `json:"status"`
	Source string `json:"source"`

	Created time.Time `json:"-"` // zero if the file does not say
}

// todoFile is todos.json. Whatever else a person has put in it is kept.
type todoFile struct {
	Todos []todoEntry    `json:"todos"`
	Rest  jsontext.Value `json:",embed"` //nolint:staticcheck // json v2 has this option
}

// todoEntry needs only its text.
type todoEntry struct {
	ID      jsontext.Value `json:"id"` // a number or a string
	Text    string         `json:"text"`
	Status  string         `json:"status"`
	Source  string         `json:"source,omitempty"`
	Created jsontext.Value `json:"created,omitzero"`
	Rest    jsontext.Value `json:",embed"` //nolint:staticcheck // json v2 has this option
}

// id reads 1.0, as some programs write it, as 1.
func (e todoEntry) id() string { return strings.Trim(strings.TrimSuffix(string(e.ID), ".0"), `"`) }

func parseTodos(text string) (file todoFile, err error) {
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
	case trimmed[0] == '[':
		err = json.Unmarshal([]byte(text), &file.Todos)
	default:
		err = json.Unmarshal([]byte(text), &file)
	}
	// The decoder's own words are left out where they could quote the file.
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return file, fmt.Errorf("line %d is not valid JSON: %w", line(fault.ByteOffset), fault.Err)
	}
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		return file, fmt.Errorf(`line %d does not fit the form {"todos": [{"text": "...", "status": "open"}]}`, line(fault.ByteOffset))
	}
	if err == nil && file.Todos == nil && len(file.Rest) > 0 {
		err = errors.New(`it has no "todos" list`)
	}
	if err != nil {
		return file, err
	}
	return file, file.complete()
}

// complete fills in what a person left out. A copied entry gets an id of its own.
func (f *todoFile) complete() error {
	seen, next := map[string]bool{"": true, "null": true}, f.nextID()
	for i := range f.Todos {
		entry := &f.Todos[i]
		words := strings.Fields(strings.ToLower(strings.ReplaceAll(entry.Status, "-", " "))) // as in "In progress"
		if entry.Status = cmp.Or(strings.Join(words, "_"), StatusOpen); !slices.Contains(Statuses(), entry.Status) {
			return fmt.Errorf("the status of item %d is not one of %s", i+1, strings.Join(Statuses(), ", "))
		}
		if strings.TrimSpace(entry.Text) == "" {
			return fmt.Errorf(`item %d has no "text"`, i+1)
		}
		if seen[entry.id()] {
			entry.ID, next = jsontext.Value(strconv.Itoa(next)), next+1
		}
		seen[entry.id()] = true
	}
	return nil
}

func (f *todoFile) nextID() int {
	highest := 0
	for _, entry := range f.Todos {
		if number, err := strconv.ParseInt(entry.id(), 10, 53); err == nil {
			highest = max(highest, int(number))
		}
	}
	return highest + 1
}

func (f folder) todos() (todoFile, error) {
	text, err := f.read(todosName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return todoFile{}, err
	}
	file, err := parseTodos(text)
	if err != nil {
		return file, fmt.Errorf("%s: %w; the file was left as it is, for a person to repair or remove", f.path(todosName), err)
	}
	return file, nil
}

func (b *Book) shown(entry todoEntry) Todo {
	created, _ := time.Parse(time.RFC3339, strings.Trim(string(entry.Created), `"`))
	return Todo{
		b.scrubber.Name(entry.id()).String(), b.scrubber.Output(entry.Text).String(),
		entry.Status, b.scrubber.Name(cmp.Or(entry.Source, ByUser)).String(), created,
	}
}

// Todos lists the project's TODOs in the file's order, with those that are done last.
func (b *Book) Todos() ([]Todo, error) {
	f, err := openFolder(b.project.Root, false, folderName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	file, err := f.todos()
	if err != nil {
		return nil, err
	}
	var undone, done []Todo
	for _, entry := range file.Todos {
		if entry.Status == StatusDone {
			done = append(done, b.shown(entry))
		} else {
			undone = append(undone, b.shown(entry))
		}
	}
	return append(undone, done...), nil
}

// changeTodos saves a change, and gives the entry that it was to.
func (b *Book) changeTodos(change func(*todoFile) (*todoEntry, error)) (todo Todo, err error) {
	err = b.write(func(f folder) error {
		file, err := f.todos()
		if err != nil {
			return err
		}
		entry, err := change(&file)
		if err != nil {
			return err
		}
		data, err := json.Marshal(file, jsontext.WithIndent("  "))
		if err != nil {
			return err
		}
		todo = b.shown(*entry)
		return f.replace(todosName, append(data, '\n'))
	})
	return todo, err
}

// AddTodo adds an open TODO, ByUser or ByAgent.
func (b *Book) AddTodo(text, source string) (Todo, error) {
	const longest = 4000
	text, err := b.clean(strings.TrimSpace(text), longest)
	if err != nil {
		return Todo{}, err
	}
	return b.changeTodos(func(file *todoFile) (*todoEntry, error) {
		file.Todos = append(file.Todos, todoEntry{
			ID: jsontext.Value(strconv.Itoa(file.nextID())), Text: text, Status: StatusOpen, Source: source,
			Created: jsontext.Value(strconv.Quote(time.Now().Format(time.RFC3339))),
		})
		return &file.Todos[len(file.Todos)-1], nil
	})
}

// SetStatus changes one TODO's status.
func (b *Book) SetStatus(id, status string) (Todo, error) {
	if !slices.Contains(Statuses(), status) {
		return Todo{}, fmt.Errorf("status is one of %s, not %q", strings.Join(Statuses(), ", "), visible.Cut(status, 40))
	}
	return b.changeTodos(func(file *todoFile) (*todoEntry, error) {
		i := slices.IndexFunc(file.Todos, func(entry todoEntry) bool { return entry.id() == strings.TrimSpace(id) })
		if i < 0 {
			return nil, fmt.Errorf("no TODO in %s has the id %q; list them to see their ids", b.Folder(), visible.Cut(id, 40))
		}
		file.Todos[i].Status = status
		return &file.Todos[i], nil
	})
}
