package notes

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"nacre/internal/visible"
)

const (
	padsName  = "notes"
	padSuffix = ".md"
)

// Scratchpad describes one note.
type Scratchpad struct {
	Slug    string
	Bytes   int64
	Changed time.Time
}

// fileName gives the file for a slug, which is one plain name.
func (b *Book) fileName(slug string) (string, error) {
	const longest = 100
	slug = strings.TrimSuffix(slug, padSuffix)
	if slug == "" || len(slug) > longest || slug[0] == '.' || strings.ContainsAny(slug, `/\:*?"<>|`) ||
		visible.Line(slug) != slug || !filepath.IsLocal(slug) || b.scrubber.Name(slug).String() != slug {
		return "", fmt.Errorf("a slug is a plain name of up to %d bytes, such as agent-log, with no slash, leading dot or secret", longest)
	}
	return slug + padSuffix, nil
}

// eachPadFolder visits Atrium's notes, which are only read, and then ours.
func (b *Book) eachPadFolder(visit func(folder) error) error {
	const atrium = ".atrium"
	for _, place := range slices.Compact([][2]string{{b.project.Root, atrium}, {b.project.Worktree, atrium}, {b.project.Root, folderName}}) {
		f, err := openFolder(place[0], false, place[1], padsName)
		if err == nil {
			err = errors.Join(visit(f), f.Close())
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Scratchpads lists the notes by slug.
func (b *Book) Scratchpads() ([]Scratchpad, error) {
	pads := map[string]Scratchpad{}
	err := b.eachPadFolder(func(f folder) error {
		entries, err := fs.ReadDir(f.FS(), ".")
		for _, entry := range entries {
			slug := strings.TrimSuffix(entry.Name(), padSuffix)
			name, _ := b.fileName(slug)
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && name == entry.Name() {
				pads[slug] = Scratchpad{slug, pads[slug].Bytes + info.Size(), info.ModTime()}
			}
		}
		return err
	})
	return slices.SortedFunc(maps.Values(pads), func(a, b Scratchpad) int { return strings.Compare(a.Slug, b.Slug) }), err
}

// ReadScratchpad gives a note's text. What was appended here follows Atrium's note of the same name.
func (b *Book) ReadScratchpad(slug string) (string, error) {
	name, err := b.fileName(slug)
	if err != nil {
		return "", err
	}
	var parts []string
	err = b.eachPadFolder(func(f folder) error {
		text, err := f.read(name)
		if err == nil {
			parts = append(parts, strings.TrimSuffix(text, "\n"))
		}
		return err
	})
	if err == nil && parts == nil {
		err = fmt.Errorf("this project has no scratchpad %q; leave out slug to list them", slug)
	}
	return b.scrubber.Output(strings.Join(parts, "\n")).String(), err
}

// AppendScratchpad adds whole lines to the end of a note, and gives its path. It changes no byte that is there.
func (b *Book) AppendScratchpad(slug, text string) (path string, err error) {
	const longest = 1 << 20
	name, err := b.fileName(slug)
	if err != nil {
		return "", err
	}
	if text, err = b.clean(text, longest); err != nil {
		return "", err
	}
	err = b.write(func(ours folder) error {
		f, err := openFolder(ours.Name(), true, padsName)
		if err != nil {
			return err
		}
		defer f.Close()
		file, err := f.open(name, os.O_RDWR|os.O_APPEND|os.O_CREATE)
		if err != nil {
			return err
		}
		path = b.scrubber.Name(f.path(name)).String()
		return errors.Join(appendLines(file, strings.TrimSuffix(text, "\n")+"\n"), file.Close())
	})
	return path, err
}

// appendLines starts on a line of its own, and in the file's own encoding.
func appendLines(file *os.File, text string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	start, end := make([]byte, 2), make([]byte, min(2, info.Size()))
	_, _ = file.ReadAt(start, 0) // a shorter file has no byte order mark
	if _, err := file.ReadAt(end, info.Size()-int64(len(end))); err != nil {
		return err
	}
	encode := func(text string) []byte { return []byte(text) }
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		if bytes.Equal(start, order.AppendUint16(nil, '\uFEFF')) {
			encode = func(text string) (data []byte) {
				for _, unit := range utf16.Encode([]rune(text)) {
					data = order.AppendUint16(data, unit)
				}
				return data
			}
		}
	}
	if len(end) > 0 && !bytes.HasSuffix(end, encode("\n")) {
		text = "\n" + text
	}
	_, err = file.Write(encode(text))
	return errors.Join(err, file.Sync())
}
