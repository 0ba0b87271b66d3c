package project

import (
	"slices"
	"strconv"
	"strings"
)

// Move is one change of a worktree's commit.
type Move struct {
	From, To string
	Second   int64  // Unix time
	What     string // in git's words, such as "commit: Add a flag" or "pull: Fast-forward"
}

// Verb is the git command that made the move.
func (m Move) Verb() string { return m.What[:strings.IndexAny(m.What+":", ": ")] }

// IsCheckout is true of a move to a commit that was already there.
func (m Move) IsCheckout() bool {
	action, _, _ := strings.Cut(m.What, ":")
	return action == "checkout" || action == "reset" || strings.HasSuffix(action, "(start)") || strings.HasSuffix(action, "(abort)")
}

// Reflog is a worktree's moves, oldest first. Git lets them go after 90 days.
type Reflog []Move

// Reflog reads the worktree's.
func (p Project) Reflog() (log Reflog) {
	if !p.IsRepository() {
		return nil
	}
	for line := range strings.Lines(read(p.gitDir, "logs", "HEAD")) {
		facts, what, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if fields := strings.Fields(facts); len(fields) >= 4 && objectName(fields[1]) != "" {
			if second, err := strconv.ParseInt(fields[len(fields)-2], 10, 64); err == nil && fields[0] != fields[1] {
				log = append(log, Move{fields[0], fields[1], second, what})
			}
		}
	}
	return log
}

// Moment is a time in seconds, with the commit that was checked out then if that is known.
type Moment struct {
	Second int64
	Commit string
}

// Between gives the moves from one moment to another. Their commits settle the order within a second.
func (log Reflog) Between(first, last Moment) Reflog {
	moves := slices.DeleteFunc(slices.Clone(log), func(m Move) bool { return m.Second < first.Second || m.Second > last.Second })
	for len(moves) > 0 && moves[0].Second == first.Second && first.Commit != "" && moves[0].From != first.Commit {
		moves = moves[1:]
	}
	for n := len(moves) - 1; n >= 0 && moves[n].Second == last.Second && last.Commit != "" && moves[n].To != last.Commit; n-- {
		moves = moves[:n]
	}
	return moves
}

// CommitAt gives what was checked out throughout a second, or nothing if the log cannot tell.
func (log Reflog) CommitAt(second int64) string {
	for _, move := range slices.Backward(log) {
		if move.Second < second {
			return move.To
		} else if move.Second == second {
			break
		}
	}
	return ""
}
