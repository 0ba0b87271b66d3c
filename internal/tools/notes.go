package tools

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"nacre/internal/config"
	"nacre/internal/notes"
	"nacre/internal/visible"
)

// noteCall is a call of any of the tools for notes.
type noteCall struct {
	dir, id, status, slug, text, cursor string

	params []Param
	answer func(*noteCall, *notes.Book) (string, error)
}

func noteTool(tool Tool, answer func(*noteCall, *notes.Book) (string, error), params func(*noteCall) []Param) Tool {
	tool.New = func() Call {
		call := &noteCall{answer: answer}
		call.params = append(params(call), Param{Name: "dir", Value: Text{&call.dir}, Help: "Default: this project."})
		return call
	}
	return tool
}

func listTodosTool() Tool {
	return noteTool(Tool{
		Name: "list_todos", Title: "List TODOs", Effect: Reads,
		Description: "List the project's TODOs, shared by the user and their agents.",
	}, (*noteCall).listTodos, func(call *noteCall) []Param { return []Param{cursorParam(&call.cursor)} })
}

func addTodoTool() Tool {
	return noteTool(Tool{
		Name: "add_todo", Title: "Add a TODO", Effect: WritesNotes,
		Description: "Add a TODO to the project, for the user and other agents.",
	}, (*noteCall).addTodo, func(call *noteCall) []Param {
		return []Param{{Name: "text", Value: Text{&call.text}, Required: true, Help: "What is to be done."}}
	})
}

func setTodoStatusTool() Tool {
	return noteTool(Tool{
		Name: "set_todo_status", Title: "Set a TODO's status", Effect: WritesNotes,
		Description: "Change the status of one of the project's TODOs.",
	}, (*noteCall).setTodoStatus, func(call *noteCall) []Param {
		return []Param{
			{Name: "id", Value: Text{&call.id}, Required: true, Help: "From list_todos."},
			{Name: "status", Value: Text{&call.status}, Required: true, Choices: notes.Statuses(), Help: "The new status."},
		}
	})
}

func readScratchpadTool() Tool {
	return noteTool(Tool{
		Name: "read_scratchpad", Title: "Read a note", Effect: Reads,
		Description: "Read, or list, the notes that the user and agents left in the project.",
	}, (*noteCall).readScratchpad, func(call *noteCall) []Param {
		return []Param{{Name: "slug", Value: Text{&call.slug}, Help: "Its name. Leave out to list them."}, cursorParam(&call.cursor)}
	})
}

func appendScratchpadTool() Tool {
	return noteTool(Tool{
		Name: "append_scratchpad", Title: "Append to a note", Effect: WritesNotes,
		Description: "Append findings to a project note, creating it if need be. Never overwrites.",
	}, (*noteCall).appendScratchpad, func(call *noteCall) []Param {
		return []Param{
			{Name: "slug", Value: Text{&call.slug}, Required: true, Help: "Its name, such as agent-log."},
			{Name: "text", Value: Text{&call.text}, Required: true, Help: "Markdown."},
		}
	})
}

// OpenNotes opens the notes of dir's project under the user's scrubbing rules. It needs no store.
func OpenNotes(dirs config.Dirs, dir string) (*notes.Book, error) {
	scrubber, err := loadScrubber(dirs)
	if err != nil {
		return nil, err
	}
	return notes.Open(dir, scrubber)
}

func (call *noteCall) Params() []Param { return call.params }

func (call *noteCall) Run(_ context.Context, env *Env) (string, error) {
	book, err := OpenNotes(env.Dirs, call.dir)
	if err != nil {
		return "", err
	}
	return call.answer(call, book)
}

func todoText(todo notes.Todo) string {
	const longest = 5000
	block, used := quoted(todo.Text, longest)
	if used < len(todo.Text) {
		block += fmt.Sprintf("(cut: %d more bytes, in todos.json)\n", len(todo.Text)-used)
	}
	return strings.TrimSpace(field("id", todo.ID)) + " status=" + todo.Status + field("by", todo.Source) + "\n" + block
}

func (call *noteCall) listTodos(book *notes.Book) (string, error) {
	todos, err := book.Todos()
	if err != nil {
		return "", err
	}
	return call.page(visible.Count(len(todos), "TODO")+field("in", book.Folder()), len(todos), func(i int) string { return todoText(todos[i]) })
}

func (call *noteCall) addTodo(book *notes.Book) (string, error) {
	todo, err := book.AddTodo(call.text, notes.ByAgent)
	return "Added TODO" + field("id", todo.ID) + " status=" + todo.Status + field("in", book.Folder()) + "\n", err
}

func (call *noteCall) setTodoStatus(book *notes.Book) (string, error) {
	todo, err := book.SetStatus(call.id, call.status)
	return "Saved.\n" + dataNotice() + todoText(todo), err
}

func (call *noteCall) appendScratchpad(book *notes.Book) (string, error) {
	path, err := book.AppendScratchpad(call.slug, call.text)
	return "Appended" + field("to", path) + "\n", err
}

func (call *noteCall) readScratchpad(book *notes.Book) (string, error) {
	if call.slug == "" {
		pads, err := book.Scratchpads()
		if err != nil {
			return "", err
		}
		return call.page(visible.Count(len(pads), "scratchpad")+field("in", book.Folder()), len(pads), func(i int) string {
			return fmt.Sprintf("%s bytes=%d changed %s\n", strings.TrimSpace(field("slug", pads[i].Slug)), pads[i].Bytes, visible.Time(pads[i].Changed))
		})
	}
	text, err := book.ReadScratchpad(call.slug)
	if err != nil {
		return "", err
	}
	offset, err := call.start(len(text))
	if err != nil || text == "" {
		return "That scratchpad is empty.\n", err
	}
	block, used := quoted(text[offset:], Budget-roomAroundNotes)
	if line := strings.LastIndexByte(text[offset:offset+used], '\n'); offset+used < len(text) && line > 0 {
		block, used = quoted(text[offset:offset+line], Budget)
		used++
	}
	if left := len(text) - offset - used; left > 0 {
		block += fmt.Sprintf("(cut: %d more bytes; call again with cursor=\"%d\")\n", left, offset+used)
	}
	return dataNotice() + block, nil
}

const roomAroundNotes = 600

// start reads the cursor, which counts items or bytes.
func (call *noteCall) start(count int) (int, error) {
	start, err := strconv.Atoi(call.cursor)
	if call.cursor != "" && (err != nil || start < 0 || start > count) {
		return 0, fmt.Errorf("cursor %q is not from these notes; leave it out", visible.Cut(call.cursor, 40))
	}
	return start, nil
}

func (call *noteCall) page(title string, count int, entry func(int) string) (string, error) {
	start, err := call.start(count)
	if err != nil || count == 0 {
		return title + "\n", err
	}
	var entries strings.Builder
	for i := start; i < count; i++ {
		text := entry(i)
		if i > start && entries.Len()+len(text) > Budget-roomAroundNotes {
			fmt.Fprintf(&entries, "There are %d more: call again with cursor=\"%d\".\n", count-i, i)
			break
		}
		entries.WriteString(text)
	}
	return title + "\n" + dataNotice() + entries.String(), nil
}
