package recall

import (
	"nacre/internal/ingest"
	"nacre/internal/scrub"
	"nacre/internal/store"
	"nacre/internal/store/journal"
	"nacre/internal/timeline"
)

// addUnsaved lets a search see journal events that a locked or read-only store could not take.
func (v *view) addUnsaved(events []journal.Filed, scrubber *scrub.Scrubber) {
	if len(events) == 0 {
		return
	}
	v.unsaved = map[int64]timeline.Run{}
	ends := map[timeline.ID]journal.Event[string]{}
	for _, event := range events {
		if event.End {
			ends[event.Run] = event.Event
		}
	}
	for i, event := range events {
		record := ingest.RunsOf(v.Tx, []timeline.ID{event.Run})[0].Record
		run := record.Run(v.text)
		switch {
		case record.Row == 0 && !event.End && !event.Hidden:
			details := store.ScrubDetails(scrubber, &event.Details)
			run = timeline.Run{
				ID: event.Run, Command: scrubber.Command(event.Command).String(), Outcome: event.Outcome, Agent: event.Agent,
				Details: timeline.MapDetails(&details, scrub.Text.String),
			}
			record = store.Record{Row: v.State().LastRow + int64(i) + 1, At: event.Start.Or(event.Ended).Value * 1000}
			record.Command, record.Session = v.textID(store.CommandRole, run.Command), v.textID(store.NameRole, run.Session)
		case record.Command == 0 || !event.End:
			continue
		}
		if end, ended := ends[event.Run]; ended {
			run.Outcome = ingest.Completed(run.Outcome, end)
		}
		v.unsaved[record.Row] = run
		v.index.AddUnsaved(v.Tx, record, run)
	}
}

// textID gives a stored text's id, and for any other text a number that the store has not reached.
func (v *view) textID(role store.Role, text string) store.TextID {
	if id := v.FindText(role, text); id != 0 {
		return id
	}
	if v.unsavedTexts[text] == 0 {
		v.unsavedTexts[text] = store.TextID(v.State().LastText + int64(len(v.unsavedTexts)) + 1)
	}
	return v.unsavedTexts[text]
}
