package ingest

import (
	"errors"
	"slices"

	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/timeline"
)

// smallBulk is the size up to which upkeep takes a moment.
const smallBulk = 2 << 20

// mostUnlisted is how much of threads forget can read in a moment, for want of their words in the glossary.
const mostUnlisted = 512 << 10

// tidyOutput applies new rules, lets output expire, erases what was removed and lists new words,
// if any of that is due. In all but a small file it is the maintainer's job.
func (in *Ingester) tidyOutput() error {
	versions, err := in.currentVersions()
	if err != nil {
		return err
	}
	var due, small bool
	err = in.readBulk(func(tx *bulk.Tx) error {
		for range tx.ScrubbedByOtherThan(versions.all, versions.settled.Version()) {
			due = true
			break
		}
		due = due || tx.UnlistedBytes() > mostUnlisted || in.thorough && tx.UnlistedBytes() > 0
		due, small = due || hasStaleThreads(tx, versions) || tx.Unerased() || in.tooOld(tx) || in.excess(tx) > 0, tx.Size() <= smallBulk
		return nil
	})
	switch {
	case err != nil || !due:
		return err
	case !in.thorough && (!small || in.pace == Bounded):
		return errLong
	}
	return in.exclusively("output", func() error {
		if err := in.rescrubOutput(); err != nil {
			return err
		}
		if err := in.expireOutput(); err != nil {
			return err
		}
		return in.bulk.ListWords(func(done, total int) { in.progress("listing the words of threads", done, total) })
	})
}

// tooOld allows a hundredth of the age more, so that a large file is not rewritten
// for every run in turn. Such output is already hidden.
func (in *Ingester) tooOld(tx *bulk.Tx) bool {
	for oldest := range tx.AgeingOutputs() {
		return oldest.Doc.At() < in.OutputHorizon()-in.outputLife().Microseconds()/100
	}
	return false
}

// excess is the share of the file to let go: none while it fits, and then enough to leave a tenth free.
func (in *Ingester) excess(tx *bulk.Tx) float64 {
	size, most := float64(tx.Size()), float64(in.Config.Output.MaxTotalMB)*(1<<20)
	if size > most {
		size -= float64(tx.ThreadsSize())
	}
	if size <= most {
		return 0
	}
	return 1 - 0.9*most/size
}

// expireOutput goes round until the file fits, since the room that an output takes
// in the index is known only once it has been erased.
func (in *Ingester) expireOutput() error {
	for {
		if err := in.eraseBulk(); err != nil {
			return err
		}
		var expired []bulk.Output
		err := in.readBulk(func(tx *bulk.Tx) error {
			if share := in.excess(tx); share > 0 || in.tooOld(tx) {
				expired = oldest(slices.Collect(tx.Outputs()), share, in.OutputHorizon())
			}
			return nil
		})
		if err != nil || len(expired) == 0 {
			return err
		}
		// The runs are told first, so that a kill leaves the work still due.
		for batch := range slices.Chunk(expired, fullBatch) {
			err := in.write(func(tx *store.Tx) {
				for _, output := range batch {
					if isOf(output, tx) {
						tx.SetOutput(output.Doc.Row(), timeline.Expired)
					}
				}
			})
			if err != nil {
				return err
			}
		}
		if err := in.removeOutputs(expired); err != nil {
			return err
		}
	}
}

// oldest gives the first outputs: a share of their weight, and all before a horizon.
func oldest(outputs []bulk.Output, share float64, horizon int64) []bulk.Output {
	weight := func(output bulk.Output) float64 { return float64(100 + output.Packed + output.Bytes/16) }
	var total float64
	for _, output := range outputs {
		total += weight(output)
	}
	owed := share * total
	return slices.DeleteFunc(outputs, func(output bulk.Output) (stays bool) {
		stays = owed <= 0 && (output.Lasting || output.Doc.At() >= horizon)
		owed -= weight(output)
		return stays
	})
}

// isOf reports whether an output's run is still on record.
func isOf(output bulk.Output, runs *store.Tx) bool {
	run := runs.Record(output.Doc.Row())
	return run.Command != 0 && run.ID == output.Run
}

func (in *Ingester) removeOutputs(outputs []bulk.Output) error {
	for done := 0; done < len(outputs); {
		in.progress("removing output", done, len(outputs))
		err := in.writeBulk(func(tx *bulk.Tx, _ *store.Tx) {
			for size := 0; done < len(outputs) && size < outputBatchBytes; done++ {
				tx.Remove(outputs[done].Doc)
				size += 1000 + outputs[done].Packed
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *Ingester) eraseBulk() error {
	long, err := in.Bulk()
	if err != nil {
		return err
	}
	in.progress("erasing output", 0, 0)
	return long.Erase()
}

// eraseOutput follows any removal from the runs. It asks which outputs have lost
// their run, and so needs no word of how they did.
func (in *Ingester) eraseOutput() error {
	if err := in.purgeCaptures(); err != nil || !bulk.Exists(in.Dirs) {
		return err
	}
	var orphans []bulk.Output
	err := in.writeBulk(func(tx *bulk.Tx, runs *store.Tx) {
		for output := range tx.Outputs() {
			if !isOf(output, runs) {
				orphans = append(orphans, output)
			}
		}
	})
	if err == nil {
		err = errors.Join(in.removeOutputs(orphans), in.removeOrphanMessages())
	}
	if err != nil {
		return err
	}
	return in.eraseBulk()
}
