package meaning

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/tphakala/simd/f32"

	"nacre/internal/llm"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
)

// Embedder makes vectors with the model that the settings name.
type Embedder struct {
	Scrubber *scrub.Scrubber
	Cores    int
}

func (ix *Index) embed(ctx context.Context, with Embedder, task llm.Task, texts ...string) ([][]float32, error) {
	if !ix.UsesServer() {
		return ix.embedHere(with.Cores, llm.TaskPrefix(ix.settings.Model, task), texts)
	}
	if ix.client == nil {
		var err error
		if ix.client, err = llm.New(ix.server); err != nil {
			return nil, err
		}
	}
	scrubbed := make([]scrub.Text, len(texts))
	for i, text := range texts {
		scrubbed[i] = with.Scrubber.Command(text)
	}
	vectors, err := ix.client.Embed(ctx, ix.settings.ServerModel, task, scrubbed)
	if err == nil && ix.vectors != nil && len(vectors[0]) != ix.vectors.dimensions {
		// The name now stands for another model, whose vectors cannot be compared with these.
		path := ix.vectors.path
		ix.closeVectors()
		err = cmp.Or(os.Remove(path), ErrReplaced)
	}
	return vectors, err
}

// embedCommands mixes into the vector of each described command that of the command alone, whose
// names and options a description drowns if they are few. The share was tuned for small models, so a server is spared it.
func (ix *Index) embedCommands(ctx context.Context, with Embedder, commands []string) ([][]float32, error) {
	const briefShare, longestDrowned = 0.6, 100
	texts, briefOf := make([]string, len(commands)), map[int]int{}
	for i, command := range commands {
		d := describe(ix.pages, stemmer{}, 0, command)
		if texts[i] = d.full; d.brief != d.full && len(d.brief) <= longestDrowned && !ix.UsesServer() {
			briefOf[i], texts = len(texts), append(texts, d.brief)
		}
	}
	vectors, err := ix.embed(ctx, with, llm.Document, texts...)
	if err != nil {
		return nil, err
	}
	for i, brief := range briefOf {
		f32.AddScaled(vectors[i], briefShare, vectors[brief])
		f32.Normalize(vectors[i], vectors[i])
	}
	return vectors[:len(commands)], nil
}

// Try embeds a word, to see that the model or the server works.
func (ix *Index) Try(ctx context.Context, scrubber *scrub.Scrubber) error {
	_, err := ix.embed(ctx, Embedder{Scrubber: scrubber}, llm.Query, "test")
	return err
}

func (ix *Index) embedHere(cores int, prefix string, texts []string) ([][]float32, error) {
	if err := ix.MissingModel(); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	return vectors, inParallel(cores, len(texts), func(i int) { vectors[i] = ix.model.Embed(prefix + texts[i]) })
}

// inParallel does so many jobs on mapped files. The caller's goroutine is one of the workers.
func inParallel(cores, jobs int, do func(job int)) error {
	failures := make([]error, max(1, min(cores, jobs)))
	var next atomic.Int64
	work := func(worker int) {
		failures[worker] = guarded(func() error {
			for job := int(next.Add(1)) - 1; job < jobs; job = int(next.Add(1)) - 1 {
				do(job)
			}
			return nil
		})
	}
	var others sync.WaitGroup
	for worker := 1; worker < len(failures); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return cmp.Or(failures...)
}

// createVectors starts the model's file. Models differ in what they make of unrelated
// texts, from a cosine near 0 to one near 0.8, so it measures that first.
func (ix *Index) createVectors(ctx context.Context, with Embedder) error {
	vectors, err := ix.embed(ctx, with, llm.Document,
		"rotate log files weekly", "Bees pollinate apple trees in spring", "She sang two songs at her brother's wedding", "Interest rates fell sharply last quarter")
	if err != nil {
		return err
	}
	var unrelated float32
	for _, other := range vectors[1:] {
		unrelated += f32.DotProduct(vectors[0], other) / float32(len(vectors)-1)
	}
	const roomLeft = 0.95
	// It is not truncated: another process may have got there first, with the same header.
	err = writeAt(ix.vectorsPath(), os.O_CREATE, map[int][]byte{0: vectorsHeader(len(vectors[0]), min(max(unrelated, 0), roomLeft))})
	if ix.openVectors(); err == nil && ix.vectors == nil {
		err = ErrDamaged
	}
	return err
}

func writeAt(path string, flags int, parts map[int][]byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, safefile.FileMode)
	if err != nil {
		return err
	}
	for offset, data := range parts {
		if _, err := file.WriteAt(data, int64(offset)); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return file.Close()
}
