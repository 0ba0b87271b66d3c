// Package tldr describes a command in words, from the pages of https://tldr.sh.
//
// [Prepare] rewrites the project's archive as one file, which [Open] maps and need not parse.
package tldr

import (
	"archive/zip"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"nacre/internal/index/mapped"
	"nacre/internal/safefile"
)

// Pages serves one goroutine at a time. The zero value has no pages.
type Pages struct {
	mapped.File
	names, texts mapped.Strings
	parsed       map[string]*page
}

func (p *Pages) columns() []mapped.Column { return append(p.names.Columns(), p.texts.Columns()...) }

// Open maps a file that Prepare wrote.
func Open(path string) (p *Pages, err error) {
	p = &Pages{}
	if p.File, err = mapped.Open(path, p.columns()); err != nil {
		return &Pages{}, err
	}
	return p, nil
}

// IsArchive reports whether a file is there, and is a zip.
func IsArchive(path string) bool {
	reader, err := zip.OpenReader(path)
	return err == nil && reader.Close() == nil
}

// Prepare reads a zip of PLATFORM/NAME.md files, and writes it to target. The pages that platforms
// have for one name are joined, since a history may hold commands from any of them.
func Prepare(archive, target string) error {
	const longestPage = 16 << 10
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer reader.Close()
	texts := map[string]string{}
	for _, platform := range []string{"common", "linux", "osx", "windows"} {
		for _, entry := range reader.File {
			name, isPage := strings.CutSuffix(path.Base(entry.Name), ".md")
			translated := strings.Contains(entry.Name, "pages.") && !strings.Contains(entry.Name, "pages.en")
			if !isPage || translated || path.Base(path.Dir(entry.Name)) != platform || platform == "windows" && texts[name] != "" {
				continue
			}
			file, err := entry.Open()
			if err != nil {
				return err
			}
			text, err := io.ReadAll(io.LimitReader(safefile.Text(file), longestPage))
			if err != nil {
				return err
			}
			texts[name] += string(text) + "\n"
		}
	}
	if len(texts) == 0 {
		return errors.New("it holds no page such as common/tar.md")
	}
	var pages Pages
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		pages.names.Append(name)
		pages.texts.Append(texts[name])
	}
	return mapped.Save(target, pages.columns())
}

type page struct {
	name     string
	summary  string
	aliasOf  []string
	examples []example
	uses     map[string]int // how many examples have each option
}

// page gives nil if there is none.
func (p *Pages) page(name string) *page {
	const mostParsed = 1000
	i, found := p.names.Find(name)
	if !found {
		return nil
	}
	if p.parsed[name] == nil {
		if p.parsed == nil || len(p.parsed) == mostParsed {
			p.parsed = map[string]*page{}
		}
		p.parsed[strings.Clone(name)] = parsePage(name, strings.Clone(p.texts.At(i)))
	}
	return p.parsed[name]
}

func parsePage(name, text string) *page {
	pg := &page{name: name, uses: map[string]int{}}
	caption := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if about, ok := strings.CutPrefix(line, "> "); ok && caption == "" {
			pg.addSummary(about)
		} else if item, ok := strings.CutPrefix(line, "- "); ok {
			caption = item
		} else if code, ok := strings.CutPrefix(line, "`"); ok && !strings.HasPrefix(code, "tldr ") {
			pg.addExample(caption, strings.TrimSuffix(code, "`"))
		}
	}
	return pg
}

// addSummary keeps the first line that says what the program does.
func (pg *page) addSummary(line string) {
	if _, original, ok := strings.Cut(line, "is an alias of `"); ok {
		original, _, _ = strings.Cut(original, "`")
		pg.aliasOf = strings.Fields(original)
	} else if pg.summary == "" && !strings.HasPrefix(line, "More information") {
		pg.summary = prose(line)
	}
}

// prose drops the markup: code marks, the brackets of mnemonics as in "E[x]tract", and the last stop.
func prose(line string) string {
	return strings.Map(func(char rune) rune {
		if strings.ContainsRune("`[]", char) {
			return -1
		}
		return char
	}, strings.TrimRight(line, ".:"))
}
