package engine

// Operations lists what front ends can call by name.
func Operations() []Operation {
	return []Operation{
		// The code map.

		// Memory.

		// The meter.

		// The project.
		define(Spec{Name: "paths", Summary: "Show the project's root and where its data is kept.", Callers: Person}, (*Engine).Paths),
	}
}
