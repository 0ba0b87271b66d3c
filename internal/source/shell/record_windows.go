package shell

// Windows has no controlling terminals.

func leaveTerminal() {}
