package hook

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
)

func FuzzPayload(f *testing.F) {
	for _, seed := range []string{
		`{"hook_event_name":"UserPromptSubmit","prompt":"a <channel x>b</channel> <system-reminder"}`, "<hook_context>",
		`{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n\n*** Delete File: c"}}`,
		`{"hook_event_name":"PostToolUse","tool_name":"MultiEdit","tool_input":{"edits":[{"old_string":"a"}]},"tool_response":"\nExit code: "}`,
		`{"hook_event_name":"AfterTool","tool_name":"run_shell_command","tool_input":{"dir_path":"a"},"tool_response":{"llmContent":"Exit Code: 1"},"model":{}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		patchEdits(input)
		if typed := typedText("<system-reminder>" + input + "</system-reminder>"); typed != "" {
			t.Errorf("%q passed for the person's words", typed)
		}
		c, err := readCall(strings.NewReader(input))
		if err != nil {
			return
		}
		for _, agent := range Agents() {
			event, known := agent.event(c)
			if !known {
				continue
			}
			var output bytes.Buffer
			err := agent.write(&output, c, event, &agentio.Reply{Halt: "stop" + input, Notices: []string{input}})
			if err != nil || !json.Valid(output.Bytes()) || output.Len() > 10_000 {
				t.Errorf("%s: %v in %s", agent.Name, err, &output)
			}
		}
	})
}
