package hook

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
)

// call is a hook's input. The agents' names for things differ but do not clash.
type call struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Subagent   string `json:"agent_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Model      any    `json:"model"`
	Source     string `json:"source"`
	Trigger    string `json:"trigger"`

	Prompt      string `json:"prompt"`
	LastMessage string `json:"last_assistant_message"`
	Response    string `json:"prompt_response"`

	Tool        string          `json:"tool_name"`
	Input       toolInput       `json:"tool_input"`
	Result      json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
}

type toolInput struct {
	replacement
	Command  string        `json:"command"`
	Dir      string        `json:"dir_path"`
	Path     string        `json:"file_path"`
	Notebook string        `json:"notebook_path"`
	Content  string        `json:"content"`
	Edits    []replacement `json:"edits"`
	Task     string        `json:"task"`
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

// folder is where the session works. One command may run elsewhere.
func (c *call) folder() string { return cmp.Or(c.Dir, ".") }

// event translates a call, unless it is one that the hook has no use for.
func (a Agent) event(c *call) (agentio.Event, bool) {
	i := slices.IndexFunc(a.Triggers, func(t Trigger) bool { return t.Event == c.Event })
	if i < 0 || c.Trigger == "auto" || c.Interrupted || strings.HasPrefix(c.Event, "Subagent") && c.Subagent == "" {
		return agentio.Event{}, false
	}
	event := agentio.Event{
		Moment: a.Triggers[i].moment, Deaf: a.Triggers[i].deaf, CompactsSilently: a.compactsSilently,
		Agent: a.Name, Session: c.Session, Subagent: c.Subagent, Transcript: c.Transcript, Dir: c.folder(),
	}
	event.Model, _ = c.Model.(string)
	switch event.Moment {
	case agentio.SessionStarted:
		if c.Source == "resume" && !a.compactsSilently {
			event.Moment = agentio.SessionResumed
		}
	case agentio.Prompted:
		event.Text = typedText(c.Prompt)
	case agentio.TurnEnded:
		event.Text = cmp.Or(c.LastMessage, c.Response)
	case agentio.BeforeTool, agentio.AfterTool:
		a.describeTool(&event, c)
	}
	return event, true
}

// typedText leaves out what agents themselves put into a prompt, which must not pass for the person's word.
func typedText(prompt string) string {
	prompt, _, _ = strings.Cut(prompt, "--- Content from referenced files ---")
	tags := []string{"hook_context", "system-reminder", "task-notification", "teammate-message", "channel", "subagent_notification"}
	for _, tag := range tags {
		// The first opening and the last closing, so that text within cannot close the tag early.
		if start := indexOfTag(prompt, tag); start >= 0 {
			rest := ""
			if end := strings.LastIndex(prompt, "</"+tag+">"); end > start {
				rest = prompt[end+len("</>")+len(tag):]
			}
			prompt = prompt[:start] + rest
		}
	}
	return strings.TrimSpace(prompt)
}

// indexOfTag returns where an element first opens, or -1. Code such as Vec<channel::Sender> opens none.
func indexOfTag(text, name string) int {
	for from := 0; ; {
		at := strings.Index(text[from:], "<"+name)
		if at < 0 {
			return -1
		}
		start := from + at
		from = start + len("<") + len(name)
		if from == len(text) || strings.IndexByte("> \t\r\n", text[from]) >= 0 {
			return start
		}
	}
}

func (a Agent) describeTool(event *agentio.Event, c *call) {
	in := c.Input
	switch c.Tool {
	case "Bash", "PowerShell", "run_shell_command":
		event.Command = in.Command
		if strings.Contains(in.Command, "apply_patch") {
			event.Edits = patchEdits(in.Command)
		}
		if filepath.IsAbs(in.Dir) {
			event.Dir = in.Dir
		} else {
			event.Dir = filepath.Join(event.Dir, in.Dir)
		}
	case "Edit", "replace":
		event.Edits = []agentio.Edit{{Path: in.Path, Old: in.Old, New: in.New}}
	case "MultiEdit":
		for _, edit := range in.Edits {
			event.Edits = append(event.Edits, agentio.Edit{Path: in.Path, Old: edit.Old, New: edit.New})
		}
	case "Write", "write_file", "NotebookEdit":
		event.Edits = []agentio.Edit{{Path: cmp.Or(in.Path, in.Notebook), New: in.Content}}
	case "apply_patch":
		event.Edits = patchEdits(in.Command)
	case "mcp__ctx-lsp__context", "mcp__ctx_lsp__context":
		if a.namesSubagents {
			event.Task = &in.Task
		}
	}
	if event.Moment == agentio.AfterTool {
		event.Output, event.Failed = c.outcome()
	}
}

// outcome reads a tool's result: text from Codex, and an object from the others.
func (c *call) outcome() (output string, failed bool) {
	if c.Error != "" {
		return c.Error, true
	}
	if json.Unmarshal(c.Result, &output) != nil {
		var result struct {
			Stdout, Stderr, LLMContent string
			Error                      any
		}
		_ = json.Unmarshal(c.Result, &result) // Fields of other types are of no use.
		output, failed = result.Stdout+"\n"+result.Stderr+"\n"+strings.TrimPrefix(result.LLMContent, "Output: "), result.Error != nil
	}
	for _, label := range []string{"\nExit Code: ", "\nExit code: ", "\nProcess exited with code "} {
		if _, code, found := strings.Cut("\n"+output, label); found && code != "" && '1' <= code[0] && code[0] <= '9' {
			failed = true
		}
	}
	return output, failed
}

// patchEdits reads Codex's patch format, with an edit for each hunk.
func patchEdits(patch string) (edits []agentio.Edit) {
	var path string
	var old, replacement strings.Builder
	flush := func(evenIfEmpty bool) {
		if path != "" && (evenIfEmpty || old.Len()+replacement.Len() > 0) {
			edits = append(edits, agentio.Edit{Path: path, Old: old.String(), New: replacement.String()})
		}
		old.Reset()
		replacement.Reset()
	}
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "*** "):
			flush(false)
			action, name, _ := strings.Cut(strings.TrimSpace(line[len("*** "):]), ": ")
			if action == "Move to" {
				edits = append(edits, agentio.Edit{Path: name})
			} else if path = name; action == "Delete File" {
				flush(true)
			}
		case strings.HasPrefix(line, "@@"):
			flush(false)
		case line[0] == '-':
			old.WriteString(line[1:])
		case line[0] == '+':
			replacement.WriteString(line[1:])
		default:
			old.WriteString(strings.TrimPrefix(line, " "))
			replacement.WriteString(strings.TrimPrefix(line, " "))
		}
	}
	flush(false)
	return edits
}
