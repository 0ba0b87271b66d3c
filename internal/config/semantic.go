package config

// Semantic configures search by meaning.
type Semantic struct {
	Enabled     bool   `toml:"enabled" help:"Search commands by meaning too. nacre config enable semantic sets it, and downloads what it needs."`
	Model       string `toml:"model" help:"A BERT sentence model: its name on the Hugging Face hub, or its folder."`
	Tldr        string `toml:"tldr" help:"The zip of tldr pages that describe commands: a URL or a file. Empty for none."`
	ServerModel string `toml:"server_model" help:"An embedding model at llm.base_url, such as nomic-embed-text, to use instead of semantic.model."`
}

func defaultSemantic() Semantic {
	return Semantic{
		Model: "sentence-transformers/all-MiniLM-L6-v2",
		Tldr:  "https://github.com/tldr-pages/tldr/releases/latest/download/tldr-pages.en.zip",
	}
}
