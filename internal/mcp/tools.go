package mcp

// tools are operations of the engine, with those of their fields that an agent
// needs. Every session pays for these words, so a test holds them to a budget.
func tools() []tool {
	budget := param{name: "budget", kind: "integer", about: "max tokens"}
	revision := param{name: "revision", kind: "string", about: "diff from this instead; main... for the branch"}
	return []tool{
		{
			name:  "context",
			about: "The code and decisions a task needs, best first. Code you already hold is named, not repeated.",
			params: []param{
				{name: "task", kind: "string", about: "a sentence or bug report; include names and error text"},
				{name: "files", kind: "array", about: "PATH or PATH:LINE to start from"},
				{name: "diff", kind: "boolean", about: "review the uncommitted changes"},
				revision,
				budget,
				{name: "session", kind: "string", about: "as an earlier answer gave it"},
				{name: "full", kind: "boolean", about: "send held code again"},
			},
			next: "Describe the task in words, or locate a name with find.",
		},
		{
			name:   "find",
			about:  "Locate symbols by name or words in it.",
			params: []param{{name: "query", kind: "string", required: true}, {name: "limit", kind: "integer"}},
			next:   "Use context to search by description.",
		},
		{
			name:  "show",
			about: "A symbol's source, and who uses it.",
			params: []param{
				{name: "symbol", kind: "string", about: "Name, Type.method, PATH or PATH:LINE", required: true},
				budget,
			},
			next: "Pass a listed PATH:LINE, or search with find.",
		},
		{
			name:  "impact",
			about: "What a change reaches: callers, decisions and tests to run.",
			params: []param{
				{name: "symbol", kind: "string", about: "as for show, or a folder"},
				{name: "diff", kind: "boolean", about: "start from the uncommitted changes"},
				revision,
				{name: "depth", kind: "integer"},
				budget,
			},
			next: "Pass a symbol that find lists, or diff: true.",
		},
		{
			name:   "recall",
			about:  "Search the project's rules and decisions.",
			params: []param{{name: "query", kind: "string", required: true}},
			next:   "Ask with a few words, a symbol or a path.",
		},
		{
			name:  "remember",
			about: "Propose a lasting rule or decision, with its reason. A person confirms it.",
			params: []param{
				{name: "text", kind: "string", required: true},
				{name: "about", kind: "array", about: "symbols or paths"},
				{name: "replaces", kind: "array", about: "memory ids"},
			},
			writes: true,
			next:   "Check names with find and ids with recall, or leave them out.",
		},
		{name: "budget", about: "Today's spending and how each budget stands."},
	}
}
