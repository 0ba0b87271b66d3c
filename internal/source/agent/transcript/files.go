package transcript

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"

	"nacre/internal/timeline"
)

const byteOrderMark = "\ufeff"

// regularSize refuses a pipe or a device, which would never end.
func regularSize(path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a regular file", path)
	}
	return info.Size(), nil
}

func openRegular(path string) (file *os.File, size int64, err error) {
	if size, err = regularSize(path); err == nil {
		file, err = os.Open(path)
	}
	return file, size, err
}

// readWhole gives a file that is one document.
func readWhole(path string) ([]byte, error) {
	const most = 256 << 20
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > most {
		return nil, fmt.Errorf("it is one document of more than %d MB", most>>20)
	}
	data, err := io.ReadAll(io.LimitReader(file, most))
	return bytes.TrimPrefix(data, []byte(byteOrderMark)), err
}

// readHeader decodes a JSON file beside a transcript, if there is one. It waits a
// moment for one that is being written, since it tells which directory's rules apply.
func readHeader(path string, into any) {
	const tries, pause = 10, 10 * time.Millisecond
	for range tries {
		data, err := readWhole(path)
		if err != nil || decode(data, into) || isWhole(data) {
			return
		}
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) > time.Second {
			return
		}
		time.Sleep(pause)
	}
}

// header reads files that hold only facts about a thread.
func header(facts func(path string) Thread) reader {
	return func(path string, r *reading) error {
		r.note(new(facts(path)))
		r.flush("{}")
		return nil
	}
}

// readOutput gives the start and the end of a file that holds a command's whole output.
func readOutput(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, size, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	rest := max(MaxText, size-MaxText)
	data, _ := io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, MaxText), io.NewSectionReader(file, rest, MaxText)))
	return capped(timeline.ValidText(string(data)))
}
