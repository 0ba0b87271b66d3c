package shell

// Windows has neither controlling terminals nor suspended jobs.

func leaveTerminal() {}

func isStop(int64) bool { return false }
