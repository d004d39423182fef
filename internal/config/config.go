// Package config reads the user's and the project's settings, and knows where
// ctx-lsp keeps its files.
//
// A setting is a field with a yaml tag. The tags min, max and oneof bound its
// value, and a type that implements [encoding.TextUnmarshaler] parses itself.
package config

// Config is the defaults, overlaid with the user's file and then the project's.
type Config struct {
	Memory   Memory   `yaml:"memory"`
	Postgres Postgres `yaml:"postgres"`
	Codemap  Codemap  `yaml:"codemap"`
	Metering Metering `yaml:"metering"`
	Editor   Editor   `yaml:"editor"`
	Ask      Ask      `yaml:"ask"`
	Service  Service  `yaml:"service"`
	Proxy    Proxy    `yaml:"proxy"`
	Agents   Agents   `yaml:"agents"`

	// Files lists the files that were read, in order.
	Files []string `yaml:"-"`
}

// Memory configures short-term and long-term memory.
type Memory struct {
	ShortTerm ShortTerm `yaml:"short_term"`
	LongTerm  LongTerm  `yaml:"long_term"`
}

// ShortTerm configures how a conversation is compressed.
type ShortTerm struct {
	MaxTokens        int     `yaml:"max_tokens" min:"1"`
	CompressionRatio float64 `yaml:"compression_ratio" min:"0.01" max:"1"`
}

// LongTerm configures where memories are kept and how they are recalled.
type LongTerm struct {
	Backend   string    `yaml:"backend" oneof:"sqlite postgres"`
	Retrieval Retrieval `yaml:"retrieval"`
	Embedder  Embedder  `yaml:"embedder"`
}

// Embedder names an Ollama or OpenAI-compatible endpoint to use in place of the built-in embedder.
type Embedder struct {
	URL   string `yaml:"url"`
	Model string `yaml:"model"`
	// KeyEnv names the environment variable that holds the API key.
	KeyEnv string `yaml:"key_env"`
}

// Retrieval weighs the three routes of recall.
type Retrieval struct {
	SemanticWeight  float64 `yaml:"semantic_weight" min:"0" max:"1"`
	TimeWeight      float64 `yaml:"time_weight" min:"0" max:"1"`
	StructureWeight float64 `yaml:"structure_weight" min:"0" max:"1"`
}

// Codemap configures the code map. A project may set all of it.
type Codemap struct {
	// Languages is empty when all are on.
	Languages        []string `yaml:"languages" oneof:"go python typescript javascript java"`
	Incremental      bool     `yaml:"incremental"`
	PropagationDepth int      `yaml:"propagation_depth" min:"0" max:"100"`
}

// Editor switches the language server's features.
type Editor struct {
	Hover       bool `yaml:"hover"`
	CodeActions bool `yaml:"code_actions"`
	CodeLens    bool `yaml:"code_lens"`
	Diagnostics bool `yaml:"diagnostics"`
	Meter       bool `yaml:"meter"`
}

// And leaves on the features that are on in both.
func (e Editor) And(other Editor) Editor {
	return Editor{
		Hover:       e.Hover && other.Hover,
		CodeActions: e.CodeActions && other.CodeActions,
		CodeLens:    e.CodeLens && other.CodeLens,
		Diagnostics: e.Diagnostics && other.Diagnostics,
		Meter:       e.Meter && other.Meter,
	}
}

// Agents configures what coding agents are shown, and when they are stopped.
type Agents struct {
	ShareUnsaved bool `yaml:"share_unsaved"`
	// LoopLimit is how many rounds of editing and failing alike make a loop. Zero turns the breaker off.
	LoopLimit int `yaml:"loop_limit" min:"0" max:"1000"`
}

// Default returns the settings that hold when there is no file.
func Default() *Config {
	return &Config{
		Memory: Memory{
			ShortTerm: ShortTerm{MaxTokens: 8000, CompressionRatio: 0.3},
			LongTerm: LongTerm{
				Backend:   "sqlite",
				Retrieval: Retrieval{SemanticWeight: 0.5, TimeWeight: 0.3, StructureWeight: 0.2},
			},
		},
		Codemap:  Codemap{Incremental: true, PropagationDepth: 3},
		Metering: Metering{AlertThreshold: 0.8},
		Ask:      Ask{MaxOutput: 4096},
		Service:  Service{Listen: "127.0.0.1:7420", DrainSeconds: 5},
		Editor:   Editor{Hover: true, CodeActions: true, CodeLens: true, Diagnostics: true, Meter: true},
		Agents:   Agents{ShareUnsaved: true, LoopLimit: 5},
	}
}
