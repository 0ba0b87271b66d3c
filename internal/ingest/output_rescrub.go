package ingest

import (
	"slices"
	"strings"

	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
)

// versions are the rules under which stored text need not be rewritten.
type versions struct {
	all     int64
	settled *scrub.Scrubber
}

func (in *Ingester) currentVersions() (current versions, err error) {
	err = in.Store.Read(func(tx *store.Tx) error {
		current = versions{in.Scrubber.Version(), in.settledScrubber(tx)}
		return nil
	})
	return current, err
}

// ShownOutput gives a stored output's text, scrubbed again if the current rules have not seen it.
func (in *Ingester) ShownOutput(tx *bulk.Tx, output bulk.Output) fulltext.Text {
	if output.Version == in.Scrubber.Version() {
		return tx.Text(output)
	}
	return fulltext.Plain(in.Scrubber.Output(fulltext.Whole(tx.Text(output))).String())
}

// rescrubOutput brings stored output up to the settled rules, a batch at a time.
func (in *Ingester) rescrubOutput() error {
	current, err := in.currentVersions()
	if err != nil {
		return err
	}
	if err := in.rescrubThreads(current); err != nil {
		return err
	}
	var stale []bulk.Output
	err = in.readBulk(func(tx *bulk.Tx) error {
		stale = slices.Collect(tx.ScrubbedByOtherThan(current.all, current.settled.Version()))
		return nil
	})
	for done := 0; err == nil && done < len(stale); {
		in.progress("applying new scrubbing rules to output", done, len(stale))
		first, changed := done, map[bulk.Doc]readyOutput{}
		err = in.readBulk(func(tx *bulk.Tx) error {
			for size := 0; done < len(stale) && size < outputBatchBytes; done++ {
				text := fulltext.Whole(tx.Text(stale[done]))
				if scrubbed := current.settled.Output(text); scrubbed.String() != text {
					ready := readyOutput{text: fulltext.Prepare(scrubbed)}
					if tx.HasExcerpt(stale[done].Doc) {
						ready.Excerpt = in.excerptOf(scrubbed.String())
					}
					changed[stale[done].Doc] = ready
				}
				size += 1000 + len(text)
			}
			return nil
		})
		if err == nil {
			err = in.rewriteOutputs(stale[first:done], changed, current.settled.Version())
		}
	}
	return err
}

func (in *Ingester) rewriteOutputs(outputs []bulk.Output, changed map[bulk.Doc]readyOutput, version int64) error {
	return in.writeBulk(func(tx *bulk.Tx, _ *store.Tx) {
		for _, output := range outputs {
			if now, _ := tx.Output(output.Run); now != output {
				continue // removed or replaced meanwhile
			}
			if ready, differs := changed[output.Doc]; differs {
				tx.Remove(output.Doc)
				output.Version, output.Excerpt = version, ready.Excerpt
				tx.Put(output, ready.text)
			} else {
				tx.SetVersion(output.Doc, version)
			}
		}
	})
}

// previewOutput gives, for each output that a scrubber would change, the first such line.
func (in *Ingester) previewOutput(scrubber *scrub.Scrubber) (changes []Change, err error) {
	defer in.BePatient()()
	if err := in.foldCaptures(); err != nil || !bulk.Exists(in.Dirs) {
		return nil, err
	}
	err = in.readBulk(func(tx *bulk.Tx) error {
		outputs := slices.Collect(tx.ScrubbedByOtherThan(scrubber.Version(), scrubber.Version()))
		for i, output := range outputs {
			in.progress("checking stored output", i, len(outputs))
			before := fulltext.Whole(tx.Text(output))
			changes = appendFirstChange(changes, before, scrubber.Output(before).String(), scrubber)
		}
		changes = append(changes, previewThreads(tx, scrubber)...)
		return nil
	})
	return changes, err
}

func appendFirstChange(changes []Change, before, after string, scrubber *scrub.Scrubber) []Change {
	for line := range strings.Lines(after) {
		var same bool
		if before, same = strings.CutPrefix(before, line); !same {
			return append(changes, Change{Scrubbed: scrubber.Output(strings.TrimSuffix(line, "\n"))})
		}
	}
	return changes
}

// approveOutput rewrites stored output by the patterns just approved.
func (in *Ingester) approveOutput() error {
	if !bulk.Exists(in.Dirs) {
		return nil
	}
	if err := in.rescrubOutput(); err != nil {
		return err
	}
	return in.eraseBulk()
}
