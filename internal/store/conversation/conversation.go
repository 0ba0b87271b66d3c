// Package conversation keeps the assistant's recent conversations, one small file each.
//
// A model may repeat recorded text in any words, so whenever some is erased, [Drop]
// removes them all. A process that still has one in memory sees that in [File.Dropped].
package conversation

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
)

// Exchange is a question and what came of it: scrubbed text going in, strings coming out.
type Exchange[T string | scrub.Text] struct{ Question, Answer, Command T }

const mostExchanges = 20

func directory(dirs config.Dirs) string { return filepath.Join(dirs.Data, "conversations") }

// epochFile holds a random word that lasts until the next Drop.
func epochFile(dirs config.Dirs) string { return filepath.Join(directory(dirs), "epoch") }

// File is one project's conversation.
type File struct {
	dirs        config.Dirs
	path, epoch string
}

// Open gives a project's file, and what it holds. One that cannot be read is an empty conversation.
func Open(dirs config.Dirs, project scrub.Text, life time.Duration) (file *File, exchanges []Exchange[string]) {
	Expire(dirs, life)
	file = &File{dirs: dirs, path: filepath.Join(directory(dirs), fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(project.String()))))}
	if file.epoch = readEpoch(dirs); file.epoch == "" && safefile.Write(epochFile(dirs), []byte(rand.Text())) == nil {
		file.epoch = readEpoch(dirs)
	}
	if data, err := os.ReadFile(file.path); err != nil || json.Unmarshal(data, &exchanges) != nil {
		return file, nil
	}
	return file, exchanges
}

func readEpoch(dirs config.Dirs) string {
	epoch, _ := os.ReadFile(epochFile(dirs))
	return string(epoch)
}

// Dropped reports whether anything was erased since Open.
func (f *File) Dropped() bool { return readEpoch(f.dirs) != f.epoch }

// Save replaces the conversation with the latest of these exchanges.
func (f *File) Save(exchanges []Exchange[scrub.Text]) error {
	var plain []Exchange[string]
	for _, e := range exchanges[max(0, len(exchanges)-mostExchanges):] {
		plain = append(plain, Exchange[string]{e.Question.String(), e.Answer.String(), e.Command.String()})
	}
	if len(plain) > 0 && !f.Dropped() {
		data, _ := json.Marshal(plain) // only strings
		if err := safefile.Write(f.path, data); !f.Dropped() {
			return err
		}
	}
	return os.RemoveAll(f.path)
}

// Expire removes the conversations that have been idle for so long.
func Expire(dirs config.Dirs, life time.Duration) {
	entries, _ := os.ReadDir(directory(dirs))
	for _, entry := range entries {
		path := filepath.Join(directory(dirs), entry.Name())
		if info, err := entry.Info(); err == nil && path != epochFile(dirs) && time.Since(info.ModTime()).Abs() >= life {
			_ = os.Remove(path) // the next reader tries again
		}
	}
}

// Drop removes every conversation. The epoch goes first, so that a Save under way takes its file back.
func Drop(dirs config.Dirs) error {
	return errors.Join(os.RemoveAll(epochFile(dirs)), os.RemoveAll(directory(dirs)))
}
