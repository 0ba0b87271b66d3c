package config

// Threads says whether conversations with coding agents are kept.
type Threads struct {
	Enabled bool `toml:"enabled" help:"Keep coding agents' conversations, and the commands that they run. nacre config enable threads sets it."`
}
