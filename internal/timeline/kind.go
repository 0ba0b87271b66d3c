package timeline

// Kind is a sort of source, or a set of them. Kinds are stored, and their order
// is their rank: where two disagree about a run, the higher one wins.
type Kind int64

// The kinds, poorest first. The gaps leave room for others.
const (
	ThmHook     Kind = 1 << 0  // terminal-history-mcp's hook, which stamps a run's end
	ThmCopy     Kind = 1 << 1  // its copy of a shell's file
	AtuinCopy   Kind = 1 << 2  // Atuin's copy of a shell's file, with times that may be invented
	UndatedFile Kind = 1 << 3  // marks a run that a ShellFile saw without a time
	ShellFile   Kind = 1 << 4  // a shell's own text file
	NuDatabase  Kind = 1 << 6  // nushell's SQLite history
	JSONLines   Kind = 1 << 7  // JSON lines without ids
	Export      Kind = 1 << 8  // JSON lines with ids, as export writes them
	Atuin       Kind = 1 << 9  // what Atuin's hook recorded
	AgentHook   Kind = 1 << 10 // what an agent told our hook
	Transcript  Kind = 1 << 11 // what an agent wrote in its own transcript
	Hook        Kind = 1 << 12 // what our own hook recorded
)

// Sets of kinds that are treated alike.
const (
	// Copies only repeat what a shell's file once said.
	Copies = ThmCopy | AtuinCopy
	// Recorders watch a shell as it runs.
	Recorders = ThmHook | NuDatabase | Atuin | Hook
	// Calls are an agent's own word, keyed by its tool calls: see [CallRange].
	Calls = AgentHook | Transcript
	// Sequences have no keys of their own: an entry is known by its place.
	Sequences = ShellFile | JSONLines
)

// Has reports whether the two sets overlap.
func (k Kind) Has(other Kind) bool { return k&other != 0 }

// Outranks reports whether k is at least as rich as every kind in others.
func (k Kind) Outranks(others Kind) bool { return others < k<<1 }
