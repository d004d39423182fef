package engine

// Operations lists what front ends can call by name.
func Operations() []Operation {
	return []Operation{
		// The code map.
		define(Spec{Name: "context", Summary: "Gather the code and the memories that a task needs, within a token budget.", Callers: Person | Agent}, (*Engine).Context),
		define(Spec{Name: "map", Summary: "Outline the modules, their public interfaces and dependencies.", Callers: Person | Agent}, (*Engine).Modules),
		define(Spec{Name: "find", Summary: "Find symbols by name or by words of their name.", Callers: Person | Agent}, (*Engine).Find),
		define(Spec{Name: "show", Summary: "Quote a symbol's source, and say who calls, writes or reads it.", Callers: Person | Agent}, (*Engine).Show),
		define(Spec{Name: "impact", Summary: "List what a change to a symbol, a file or the working tree reaches, and the tests to run.", Callers: Person | Agent}, (*Engine).Impact),
		define(Spec{Name: "graph", Summary: "List symbols and the edges between them.", Callers: Person}, (*Engine).Graph),
		define(Spec{Name: "index", Summary: "Build the code map now, and say what was skipped and why.", Callers: Person}, (*Engine).Index),

		// Memory.
		define(Spec{Name: "remember", Summary: "Keep a rule or a decision for later sessions.", Callers: Person | Agent}, (*Engine).Remember),
		define(Spec{Name: "recall", Summary: "Search the project's rules and decisions.", Callers: Person | Agent}, (*Engine).Recall),
		define(Spec{Name: "memory_list", Summary: "List memories, newest first.", Callers: Person | Agent}, (*Engine).MemoryList),
		define(Spec{Name: "memory_show", Summary: "Show all that is kept of a memory.", Callers: Person | Agent}, (*Engine).MemoryShow),
		define(Spec{Name: "memory_confirm", Summary: "Make a memory active, and end its review.", Callers: Person}, (*Engine).MemoryConfirm),
		define(Spec{Name: "memory_reject", Summary: "Mark a memory as wrong.", Callers: Person}, (*Engine).MemoryReject),
		define(Spec{Name: "memory_forget", Summary: "Erase a memory.", Callers: Person}, (*Engine).MemoryForget),
		define(Spec{Name: "memory_observe", Summary: "Store the rules and decisions in a message.", Callers: Person | Agent}, (*Engine).Observe),
		define(Spec{Name: "memory_changes", Summary: "Remember the structural changes in the uncommitted work.", Callers: Person | Agent}, (*Engine).ObserveChanges),
		define(Spec{Name: "compress", Summary: "Shorten a conversation, with no model call.", Callers: Person | Agent}, (*Engine).Compress),

		// The meter.
		define(Spec{Name: "usage", Summary: "Report tokens and cost, grouped by day, project, model and more.", Callers: Person | Agent}, (*Engine).Usage),
		define(Spec{Name: "budget", Summary: "Show today's spending and how each budget stands.", Callers: Person | Agent}, (*Engine).BudgetStatus),
		define(Spec{Name: "budget_check", Summary: "Fail if a budget is used up.", Callers: Person | Agent}, (*Engine).BudgetCheck),
		define(Spec{Name: "budget_set", Summary: "Write a limit into the user's settings.", Callers: Person}, (*Engine).BudgetSet),
		define(Spec{Name: "budget_raise", Summary: "Lift a limit for a while, or for one request.", Callers: Person}, (*Engine).BudgetRaise),
		define(Spec{Name: "statusline", Summary: "Give one line of spending for a status bar.", Callers: Person}, (*Engine).StatusLine),
		define(Spec{Name: "tokens", Summary: "Count the tokens in a text.", Callers: Person | Agent}, (*Engine).Tokens),

		// The project.
		define(Spec{Name: "paths", Summary: "Show the project's root and where its data is kept.", Callers: Person}, (*Engine).Paths),
	}
}
