package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"nacre/internal/store"
)

// Task is a slot that needs a vector.
type Task struct {
	slot    uint32
	Command store.TextID
	key     uint64
}

// slots yields every slot in use, newest first.
func (ix *Index) slots() iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for _, d := range slices.Backward(ix.recent) {
			if !yield(Task{d.slot, store.TextID(d.id), d.key}) {
				return
			}
		}
		for slot, key := range ix.words.keys {
			if !yield(Task{uint32(slot), store.TextID(ix.words.owners[slot]), key}) {
				return
			}
		}
	}
}

// Plan is the vectors that are missing from one generation of files.
type Plan struct {
	Tasks []Task // newest first
	Done  int
	path  string // of the vector file
}

// Plan looks for every vector. With verify, one whose checksum is wrong is missing.
func (ix *Index) Plan(tx *store.Tx, verify bool) (plan Plan, err error) {
	err = guarded(func() error {
		if err := ix.refresh(tx); err != nil {
			return err
		}
		plan.path = ix.vectorsPath()
		for task := range ix.slots() {
			if r := ix.vectors.record(int(task.slot)); r.has(task.key) && (!verify || r.sound()) {
				plan.Done++
			} else {
				plan.Tasks = append(plan.Tasks, task)
			}
		}
		return nil
	})
	return plan, err
}

// ErrReplaced means that a rebuild has overtaken a plan. Make another.
var ErrReplaced = errors.New("the vectors are being made anew; ask again in a few seconds")

// Follows reports whether a plan is still for the files that are in use.
func (ix *Index) Follows(tx *store.Tx, plan *Plan) bool {
	return ix.refresh(tx) == nil && ix.vectorsPath() == plan.path
}

// Embed does the first tasks of a plan, given their commands, and takes them off it.
func (ix *Index) Embed(ctx context.Context, with Embedder, plan *Plan, commands []string) error {
	tasks := plan.Tasks[:len(commands)]
	vectors, err := ix.embedCommands(ctx, with, commands)
	if err == nil && ix.vectors == nil {
		err = ix.createVectors(ctx, with)
	}
	if err != nil {
		return err
	}
	records := map[int][]byte{}
	for i, task := range tasks {
		records[ix.vectors.offset(int(task.slot))] = newRecord(task.key, vectors[i])
	}
	// Once a rebuild has deleted the words file, these vectors may be of forgotten commands.
	if !ix.words.Current() {
		return cmp.Or(Erase(ix.dirs, ix.words.generation), ErrReplaced)
	}
	if err := writeAt(ix.vectors.path, 0, records); errors.Is(err, os.ErrNotExist) {
		return ErrReplaced
	} else if err != nil {
		return fmt.Errorf("cannot save vectors: %w", err)
	}
	plan.Tasks, plan.Done = plan.Tasks[len(tasks):], plan.Done+len(tasks)
	return nil
}
