package engine

// Operations lists what front ends can call by name.
func Operations() []Operation {
	return []Operation{
		// The code map.
		define(Spec{Name: "find", Summary: "Find symbols by name or by words of their name.", Callers: Person | Agent}, (*Engine).Find),
		define(Spec{Name: "show", Summary: "Quote a symbol's source, and say who calls, writes or reads it.", Callers: Person | Agent}, (*Engine).Show),
		define(Spec{Name: "graph", Summary: "List symbols and the edges between them.", Callers: Person}, (*Engine).Graph),
		define(Spec{Name: "index", Summary: "Build the code map now, and say what was skipped and why.", Callers: Person}, (*Engine).Index),

		// Memory.

		// The meter.

		// The project.
		define(Spec{Name: "paths", Summary: "Show the project's root and where its data is kept.", Callers: Person}, (*Engine).Paths),
	}
}
