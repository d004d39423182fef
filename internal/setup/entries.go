package setup

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/hook"
	"github.com/ctx-lsp/ctx-lsp/internal/shell"
)

const (
	serverName = "ctx-lsp"
	// hookTimeout, in seconds, is well beyond the hook's own deadline.
	hookTimeout = 10
)

// An entry is something of ctx-lsp's in a JSON file. Its edits describe, a line apiece, what they changed.
type entry interface {
	add(top node, o Options) ([]string, error)
	remove(top node, o Options) []string
	inspect(top node, o Options, found *Found)
}

// server is the MCP server's entry, under a key that lists all servers.
type server struct {
	list   string
	kind   string // the value of "type", where one is needed
	args   []string
	joined bool // the command and its arguments are one array
}

type field struct {
	name  string
	value any
}

// add leaves alone the fields that the user has added, such as an environment.
func (s server) add(top node, o Options) (lines []string, err error) {
	fields := []field{{"command", o.Program}, {"args", s.args}}
	if s.joined {
		fields = []field{{"command", append([]string{o.Program}, s.args...)}}
	}
	if s.kind != "" {
		fields = slices.Insert(fields, 0, field{"type", s.kind})
	}
	servers, err := top.ensure(s.list, "{}")
	if err != nil {
		return nil, err
	}
	own, err := servers.ensure(serverName, "{}")
	if err != nil {
		return nil, err
	}
	for _, f := range fields {
		if !bytes.Equal(own.get(f.name).json(), compact(f.value)) {
			own.set(f.name, f.value)
			lines = []string{fmt.Sprintf("+ %s.%s: %s", s.list, serverName, o.commandLine(s.args...))}
		}
	}
	return lines, nil
}

func (s server) remove(top node, _ Options) []string {
	if !top.get(s.list).unset(serverName) {
		return nil
	}
	top.prune(s.list)
	return []string{"- " + s.list + "." + serverName}
}

func (s server) inspect(top node, _ Options, found *Found) {
	command := top.get(s.list).get(serverName).get("command")
	if words := command.elements(); len(words) > 0 {
		command = words[0]
	}
	if command.text() != "" {
		found.Server, found.Programs = true, append(found.Programs, command.text())
	}
}

// hooks are an agent's hooks, which all three list alike: by event, in groups that share a matcher.
type hooks struct{ hook.Agent }

type hookGroup struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
}

// add rewrites nothing that is right already, as Codex then asks for trust again.
func (h hooks) add(top node, o Options) ([]string, error) {
	events, err := top.ensure("hooks", "{}")
	if err != nil {
		return nil, err
	}
	command := o.commandLine("hook", h.Name)
	var added []string
	for _, trigger := range h.Triggers {
		if own := h.within(events.get(trigger.Event), o); slices.Equal(own, []ownHook{{trigger.Matcher, command}}) {
			continue
		}
		h.removeFrom(events.get(trigger.Event), o)
		groups, err := events.ensure(trigger.Event, "[]")
		if err != nil {
			return nil, err
		}
		groups.push(hookGroup{trigger.Matcher, []handler{{"command", command, hookTimeout * h.TimeoutUnit}}})
		added = append(added, trigger.Event)
	}
	if len(added) == 0 {
		return nil, nil
	}
	return []string{"+ hooks: " + command, "  at " + strings.Join(added, ", ")}, nil
}

type ownHook struct{ matcher, command string }

func (h hooks) within(groups node, o Options) (own []ownHook) {
	for _, group := range groups.elements() {
		for _, handler := range group.get("hooks").elements() {
			if command := handler.get("command").text(); o.isOwn(command, "hook", h.Name) {
				own = append(own, ownHook{group.get("matcher").text(), command})
			}
		}
	}
	return own
}

func (h hooks) removeFrom(groups node, o Options) (removed bool) {
	for i, group := range slices.Backward(groups.elements()) {
		handlers, emptied := group.get("hooks"), false
		for j, handler := range slices.Backward(handlers.elements()) {
			if o.isOwn(handler.get("command").text(), "hook", h.Name) {
				handlers.remove(j)
				removed, emptied = true, handlers.isEmpty()
			}
		}
		if emptied {
			groups.remove(i)
		}
	}
	return removed
}

func (h hooks) remove(top node, o Options) []string {
	events := top.get("hooks")
	var removed []string
	for event, groups := range events.members() {
		if h.removeFrom(groups, o) {
			removed = append(removed, event)
		}
	}
	if len(removed) == 0 {
		return nil
	}
	events.prune(removed...)
	top.prune("hooks")
	return []string{"- hooks at " + strings.Join(removed, ", ")}
}

func (h hooks) inspect(top node, o Options, found *Found) {
	for _, trigger := range h.Triggers {
		for _, own := range h.within(top.get("hooks").get(trigger.Event), o) {
			found.Events = append(found.Events, trigger.Event)
			found.Programs = append(found.Programs, shell.Parse(own.command)[0].Words[0])
		}
	}
	if string(top.get("disableAllHooks").json()) == "true" || string(top.get("hooksConfig").get("enabled").json()) == "false" {
		found.HooksOff = true
	}
}

// statusLine is Claude Code's. There is only one, so another's is never replaced.
type statusLine struct{}

func (statusLine) add(top node, o Options) ([]string, error) {
	const name = "statusLine"
	command, current := o.commandLine("statusline"), top.get(name).get("command").text()
	own := o.isOwn(current, "statusline")
	if current == command || !own && !o.StatusLine {
		return nil, nil
	}
	line, err := top.ensure(name, "{}")
	switch {
	case err != nil:
		return nil, err
	case own:
		line.set("command", command)
	case !line.isEmpty():
		return nil, fmt.Errorf("it has a status line already; remove that, or have it run `%s` too", command)
	default:
		top.set(name, handler{Type: "command", Command: command})
	}
	return []string{"+ statusLine: " + command}, nil
}

func (statusLine) remove(top node, o Options) []string {
	if !o.isOwn(top.get("statusLine").get("command").text(), "statusline") {
		return nil
	}
	top.remove(top.indexesOf("statusLine")[0])
	return []string{"- statusLine"}
}

func (statusLine) inspect(top node, _ Options, found *Found) {
	found.StatusLine = found.StatusLine || top.get("statusLine").get("command").text() != ""
}

func (o Options) commandLine(args ...string) string {
	return strings.Join(append([]string{shell.Quote(o.Program)}, args...), " ")
}

// isOwn reports whether a command line runs ctx-lsp, from wherever, with just these arguments.
func (o Options) isOwn(line string, args ...string) bool {
	commands := shell.Parse(line)
	if len(commands) != 1 || len(commands[0].Words) != 1+len(args) {
		return false
	}
	given, ok := commands[0].ArgumentsOf(serverName)
	return ok && slices.Equal(given, args) || line == o.commandLine(args...)
}
