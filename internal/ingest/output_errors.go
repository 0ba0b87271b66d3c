package ingest

import (
	"nacre/internal/failure"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/capture"
	"nacre/internal/store/fulltext"
	"nacre/internal/task"
	"nacre/internal/timeline"
)

// prepareResult is prepareOutput, with an excerpt unless the command is known to have passed.
func (in *Ingester) prepareResult(output capture.Output, command string, exit timeline.Optional) readyOutput {
	ready := in.prepareOutput(output)
	if ready.Lines > 0 && (exit != timeline.Some(0) || task.Parse(command).Masked) {
		ready.Excerpt = in.excerptOf(output.Head.Text.String() + output.Tail.Text.String())
	}
	return ready
}

// prepareResults looks up each output's run.
func (in *Ingester) prepareResults(outputs []RunOutput) ([]readyOutput, error) {
	batch := make([]readyOutput, len(outputs))
	err := in.Store.Read(func(tx *store.Tx) error {
		for i, output := range outputs {
			run := tx.Record(output.Row)
			batch[i] = in.prepareResult(output.Output, tx.Text(run.Command), run.Exit)
		}
		return nil
	})
	return batch, err
}

func (in *Ingester) excerptOf(output string) *fulltext.Document {
	return new(fulltext.Prepare(in.Scrubber.Output(failure.Excerpt(output))))
}

// ShownExcerpt gives the lines of a stored output that tell why it failed, or nothing if it passed.
func (in *Ingester) ShownExcerpt(tx *bulk.Tx, output bulk.Output) string {
	excerpt := fulltext.Whole(tx.Excerpts().Text(int64(output.Doc)))
	if excerpt == "" || output.Version == in.Scrubber.Version() {
		return excerpt
	}
	// A secret may be known only by a line that the excerpt lacks.
	return failure.Excerpt(fulltext.Whole(in.ShownOutput(tx, output)))
}
