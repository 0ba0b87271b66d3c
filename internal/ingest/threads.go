package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"runtime/debug"
	"slices"
	"sync"

	"nacre/internal/store/bulk"
)

// What a Bounded caller reads of agents' transcripts by itself.
const (
	boundedTranscripts     = 20
	boundedTranscriptBytes = 1 << 20
)

// reader tells builds of nacre apart. A new one reads again what an earlier one did not understand.
var reader = sync.OnceValue(func() int64 {
	info, _ := debug.ReadBuildInfo()
	return hashOf(cmp.Or(info, &debug.BuildInfo{}).Main.Version)
})

func hashOf(texts ...string) int64 {
	hash := fnv.New64a()
	for _, text := range texts {
		_, _ = hash.Write([]byte(text)) // never fails
	}
	return int64(hash.Sum64())
}

// backlog is a transcript with something to read.
type backlog struct {
	transcriptFile
	read bulk.Transcript
}

// catchUpThreads reads what agents have added to their transcripts. Whatever fails
// there, history is still searched: the report only says that they are pending.
func (in *Ingester) catchUpThreads(report *Report) (err error) {
	if !in.Config.Threads.Enabled {
		in.follower.stop()
		return nil
	}
	files, err := in.changedTranscripts()
	if err == nil && len(files) > 0 {
		if err = report.Blocked; err == nil {
			err = in.exclusively("threads", func() error { return in.readTranscripts(files) })
		}
	}
	if err == nil {
		return nil
	}
	in.follower.distrust()
	if errors.Is(err, errLong) || errors.Is(err, errElsewhere) {
		report.Threads = errors.New("agents' transcripts are still being read, newest first, so some threads and their commands are pending; ask again in a few seconds")
		return err
	}
	report.Threads = fmt.Errorf("reading agents' transcripts is pending, because %w", err)
	return nil
}

// changedTranscripts gives the files whose stamps are not those of their last reading.
func (in *Ingester) changedTranscripts() ([]transcriptFile, error) {
	roots, err := in.transcriptRoots()
	if err != nil {
		return nil, err
	}
	files := in.follower.suspects(roots, in.bulk)
	if len(files) == 0 {
		return nil, nil
	}
	err = in.readBulk(func(tx *bulk.Tx) error {
		const few = 64
		stamps := make(map[int64]int64, len(files))
		if len(files) > few || in.follower.sweptNow {
			maps.Insert(stamps, tx.Stamps(reader()))
		} else {
			for _, file := range files {
				stamps[file.key] = tx.Transcript(file.key).Stamp
			}
		}
		files = slices.DeleteFunc(files, func(file transcriptFile) bool { return stamps[file.key] == file.stamp })
		return nil
	})
	return files, err
}

// transcriptRoots gives the roots of this environment and those that the store remembers.
func (in *Ingester) transcriptRoots() (roots []bulk.Root, err error) {
	err = in.readBulk(func(tx *bulk.Tx) error {
		roots = tx.Roots()
		return nil
	})
	if err != nil {
		return nil, err
	}
	var unsaved []bulk.Root
	for _, root := range in.follower.ownRoots() {
		if !slices.Contains(roots, root) && isDir(root.Dir) {
			if roots = append(roots, root); in.Scrubber.Name(root.Dir).String() == root.Dir {
				unsaved = append(unsaved, root)
			}
		}
	}
	if len(unsaved) == 0 {
		return roots, nil
	}
	return roots, in.bulk.Write(func(tx *bulk.Tx) error {
		for _, root := range unsaved {
			tx.AddRoot(root.Agent, in.Scrubber.Name(root.Dir))
		}
		return nil
	})
}

// readTranscripts holds the lock, and so looks afresh at how far each file has been read.
func (in *Ingester) readTranscripts(files []transcriptFile) error {
	slices.SortFunc(files, newestFirst)
	var todo []backlog
	var long error
	var bytes int64
	err := in.readBulk(func(tx *bulk.Tx) error {
		for _, file := range files {
			read := tx.Transcript(file.key)
			if read.Reader != reader() && (read.Unknown > 0 || read.Problem != "" || read.Cursor == "") {
				read = bulk.Transcript{Key: file.key, Reader: reader()}
			}
			if read.Stamp == file.stamp {
				continue
			}
			growth := file.size - read.Size
			if growth < 0 && !file.format.Database {
				growth = file.size
			}
			if in.pace == Bounded && (len(todo) == boundedTranscripts || bytes+growth > boundedTranscriptBytes) {
				long = errLong
				continue
			}
			todo, bytes = append(todo, backlog{file, read}), bytes+max(growth, 0)
		}
		return nil
	})
	if err == nil && bytes > 4*boundedTranscriptBytes {
		err = errors.Join(in.Store.ExpectBulk(), in.bulk.ExpectBulk())
	}
	if err == nil && len(todo) > 0 {
		err = in.storeTranscripts(todo)
	}
	return cmp.Or(err, long)
}

// AgentHealth is how well one agent's transcripts are being read.
type AgentHealth struct {
	Agent            string
	Files            int
	Records, Unknown int
	// Drifted is a recent file of which so much is unknown that the format has probably changed.
	Drifted    string
	Unreadable []FileReport
}

// TranscriptHealth covers the transcripts that exist now, by agent.
func (in *Ingester) TranscriptHealth() (all []AgentHealth, err error) {
	const recent, tolerated = 10, 0.2
	roots, err := in.transcriptRoots()
	if err != nil {
		return nil, err
	}
	in.follower.distrust()
	files := in.follower.suspects(roots, in.bulk)
	slices.SortFunc(files, func(a, b transcriptFile) int { return cmp.Or(cmp.Compare(a.Agent, b.Agent), newestFirst(a, b)) })
	err = in.readBulk(func(tx *bulk.Tx) error {
		for _, file := range files {
			if len(all) == 0 || all[len(all)-1].Agent != file.Agent {
				all = append(all, AgentHealth{Agent: file.Agent})
			}
			health, read := &all[len(all)-1], tx.Transcript(file.key)
			health.Files, health.Records, health.Unknown = health.Files+1, health.Records+read.Records, health.Unknown+read.Unknown
			if health.Files <= recent && read.Unknown > 2 && max(float64(read.Unknown)/float64(read.Records), float64(read.Lately)/1000) > tolerated {
				health.Drifted = cmp.Or(health.Drifted, file.path)
			}
			if read.Problem != "" {
				health.Unreadable = append(health.Unreadable, FileReport{Path: file.path, Format: file.Agent, Err: errors.New(read.Problem)})
			}
		}
		return nil
	})
	return all, err
}
