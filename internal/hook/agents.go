package hook

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
)

// An Agent is one agent's dialect of hooks.
type Agent struct {
	Name     string
	Triggers []Trigger
	// TimeoutUnit is how many of its settings' units of time make a second.
	TimeoutUnit int

	// namesSubagents says that a subagent's calls can be told from its parent's.
	namesSubagents   bool
	compactsSilently bool
	ask              func(out *answer, reason, instead string)
	halt             func(out *answer, moment agentio.Moment, reason string)
}

// A Trigger is an event that the agent's settings should send to the hook.
type Trigger struct {
	Event   string
	Matcher string

	moment agentio.Moment
	deaf   bool // the answer cannot carry context
}

// Agents lists those that have hooks.
func Agents() []Agent { return []Agent{claude(), codex(), gemini()} }

// Find returns the agent that has a name.
func Find(name string) (Agent, bool) {
	agents := Agents()
	if i := slices.IndexFunc(agents, func(a Agent) bool { return a.Name == name }); i >= 0 {
		return agents[i], true
	}
	return Agent{}, false
}

func claude() Agent {
	const acting = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit"
	return Agent{
		Name: "claude", TimeoutUnit: 1, namesSubagents: true,
		Triggers: []Trigger{
			{Event: "SessionStart", moment: agentio.SessionStarted},
			{Event: "SubagentStart", moment: agentio.SessionStarted},
			{Event: "UserPromptSubmit", moment: agentio.Prompted},
			{Event: "PreToolUse", moment: agentio.BeforeTool},
			{Event: "PostToolUse", Matcher: acting, moment: agentio.AfterTool},
			{Event: "PostToolUseFailure", Matcher: "Bash|PowerShell", moment: agentio.AfterTool},
			// Context would make it work on.
			{Event: "SubagentStop", moment: agentio.TurnEnded, deaf: true},
			{Event: "Stop", moment: agentio.TurnEnded, deaf: true},
		},
		ask: func(out *answer, reason, _ string) { out.Specific.Permission, out.Specific.Reason = "ask", reason },
		halt: func(out *answer, moment agentio.Moment, reason string) {
			out.Continue, out.StopReason = new(false), reason
			if moment == agentio.BeforeTool {
				out.Specific.Permission, out.Specific.Reason = "deny", reason
			}
		},
	}
}

// Codex takes "ask" and "continue" before a tool for errors, and lets the tool
// run. So it is stopped by refusing every tool. Only its newer versions take context there.
func codex() Agent {
	deny := func(out *answer, reason, instead string) {
		out.Specific.Permission, out.Specific.Reason = "deny", reason+" "+instead
	}
	return Agent{
		Name: "codex", TimeoutUnit: 1, namesSubagents: true,
		Triggers: []Trigger{
			{Event: "SessionStart", moment: agentio.SessionStarted},
			{Event: "SubagentStart", moment: agentio.SessionStarted},
			{Event: "UserPromptSubmit", moment: agentio.Prompted},
			{Event: "PreToolUse", moment: agentio.BeforeTool, deaf: true},
			{Event: "PostToolUse", Matcher: "Bash|apply_patch", moment: agentio.AfterTool},
			{Event: "SubagentStop", moment: agentio.TurnEnded, deaf: true},
			{Event: "Stop", moment: agentio.TurnEnded, deaf: true},
		},
		ask: deny,
		halt: func(out *answer, moment agentio.Moment, reason string) {
			const instead = "No more work can be done now; end the turn and tell the person."
			switch moment {
			case agentio.BeforeTool:
				deny(out, reason, instead)
			case agentio.AfterTool: // This replaces the tool's result.
				out.Continue, out.StopReason, out.SystemMessage = new(false), reason+" "+instead, reason
			default:
				out.Decision, out.Reason = "block", reason
			}
		},
	}
}

// Gemini CLI sends PreCompress whenever it merely considers compressing, so only a manual one counts.
func gemini() Agent {
	return Agent{
		Name: "gemini", TimeoutUnit: 1000, compactsSilently: true,
		Triggers: []Trigger{
			{Event: "SessionStart", moment: agentio.SessionStarted},
			{Event: "PreCompress", Matcher: "manual", moment: agentio.SessionStarted, deaf: true},
			{Event: "BeforeAgent", moment: agentio.Prompted},
			{Event: "BeforeTool", moment: agentio.BeforeTool, deaf: true},
			{Event: "AfterTool", Matcher: "run_shell_command|replace|write_file", moment: agentio.AfterTool},
			{Event: "AfterAgent", moment: agentio.TurnEnded, deaf: true},
		},
		ask: func(out *answer, reason, instead string) { out.Decision, out.Reason = "deny", reason+" "+instead },
		halt: func(out *answer, _ agentio.Moment, reason string) {
			out.Continue, out.StopReason, out.Reason = new(false), reason, reason
		},
	}
}
