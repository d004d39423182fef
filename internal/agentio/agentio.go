// Package agentio is what an agent's hooks and the engine say to each other.
package agentio

// Moment is a point in an agent's work at which it calls a hook.
type Moment int

// The moments.
const (
	// SessionStarted also stands for a compaction and for the start of a subagent.
	SessionStarted Moment = iota + 1
	SessionResumed
	Prompted
	BeforeTool
	AfterTool
	TurnEnded
)

// An Event is what an agent reports, in no agent's own terms.
type Event struct {
	Moment            Moment
	Agent             string
	Session, Subagent string
	Transcript, Model string
	// Dir is the folder that relative paths start from.
	Dir string
	// Text is what the person typed, or the agent's last reply.
	Text string

	// A tool call edits files, runs a command, asks for a pack, or does something else.
	Edits   []Edit
	Command string
	Task    *string
	Output  string
	Failed  bool

	// Deaf says that the agent takes no context at this moment.
	Deaf bool
	// CompactsSilently says that only the agent's usage shows when it has compacted.
	CompactsSilently bool
}

// An Edit replaces Old with New in a file. Without Old it replaces the whole file.
type Edit struct{ Path, Old, New string }

// A Reply says what should happen. All of it may be empty.
type Reply struct {
	// Context is for the model, and Notices are for the person.
	Context string
	Notices []string
	// Ask is why the tool call needs the person's consent, and Instead what an agent that cannot ask should do.
	Ask, Instead string
	// Halt is why the agent must stop.
	Halt string
	// These ask for `index` and `memory changes` to be run in a process that may outlast the hook.
	WantsIndex, WantsChanges bool
}
