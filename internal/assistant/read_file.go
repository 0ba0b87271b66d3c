package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"nacre/internal/config"
	"nacre/internal/privacy"
	"nacre/internal/safefile"
	"nacre/internal/timeline"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

const largestFile = 1 << 20

// readFile is a call of read_file.
type readFile struct {
	session       *Session
	user          User
	path          string
	offset, limit int
}

func (call *readFile) Params() []tools.Param {
	return []tools.Param{
		{Name: "file_path", Value: tools.Text{To: &call.path}, Required: true, Help: "Absolute, or from the current directory."},
		{Name: "offset", Value: tools.Number{To: &call.offset}, Help: "Lines to skip."},
		{Name: "limit", Value: tools.Number{To: &call.limit}, Help: "Lines to read. Default 300."},
	}
}

func (call *readFile) Run(ctx context.Context, _ *tools.Env) (string, error) {
	s := call.session
	path, err := filepath.Abs(config.ExpandHome(call.path))
	if err == nil {
		path, err = filepath.EvalSymlinks(path) // the user is asked about the file itself
	}
	if err != nil {
		return "", err
	}
	if privacy.HoldsSecrets(path) || privacy.HoldsSecrets(call.path) {
		s.warn(call.user, visible.Path(path)+" is not read, since it is a file of keys or credentials")
		return "", errors.New("a file of keys or credentials is never read")
	}
	if !s.readable[path] && !call.user.Agree(ctx, "Let "+s.model.Name+" read "+visible.Path(path)+"?", nil) {
		return "", errors.New("the user did not allow it; go on without this file")
	}
	s.readable[path] = true
	text, whole, err := readText(path)
	if err != nil {
		return "", err
	}
	// It is scrubbed whole, since a page may start in the middle of a key.
	return call.page(strings.Split(strings.TrimSuffix(s.scrubber.Output(text).String(), "\n"), "\n"), whole), nil
}

func (call *readFile) page(lines []string, whole bool) string {
	const usualLines, room = 300, tools.MaxResult - 500
	first := min(max(call.offset, 0), len(lines))
	end, limit := first, cmp.Or(max(call.limit, 0), usualLines)
	for size := 0; end < len(lines) && end-first < limit; end++ {
		if size += len("| \n") + len(lines[end]); size > room && end > first {
			break
		}
	}
	text := fmt.Sprintf("Lines %d to %d of %d:\n%s", first+1, end, len(lines), tools.Quoted(strings.Join(lines[first:end], "\n"), tools.MaxResult))
	if end < len(lines) {
		return text + fmt.Sprintf("For more, pass offset %d.", end)
	} else if !whole {
		return text + "The rest of the file is past the size limit."
	}
	return text
}

// readText gives a file as it would be without a byte order mark or carriage returns. Of a
// huge one it gives the first lines. It opens no pipe or device, which could wait for ever.
func readText(path string) (text string, whole bool, err error) {
	if info, err := os.Stat(path); err != nil {
		return "", false, err
	} else if !info.Mode().IsRegular() {
		return "", false, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(safefile.Text(file), largestFile+1))
	if text, whole = string(data), len(data) <= largestFile; !whole {
		text = wholeWords(text)
	}
	if strings.ContainsRune(text, 0) {
		return "", false, errors.New("it is not text")
	}
	return timeline.ValidText(strings.ReplaceAll(text, "\r\n", "\n")), whole, err
}

// wholeWords drops the end of a text that was cut, since half a secret would not be recognised.
func wholeWords(text string) string {
	const longestSecret = 4096
	return visible.Cut(text, max(strings.LastIndexAny(text, " \t\n")+1, len(text)-longestSecret))
}
