package hook_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

type object = map[string]any

func newShop(t *testing.T) *clitest.Project {
	t.Helper()
	archive, err := os.ReadFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	p := clitest.New(t, string(archive))
	// A zone in which it is noon keeps the test from running over midnight.
	p.Env = append(p.Env, fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12))
	p.Commit()
	p.OK("index")
	return p
}

func forEachAgent(t *testing.T, test func(t *testing.T, p *clitest.Project, agent string)) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex", "gemini"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			test(t, newShop(t), agent)
		})
	}
}

// A session plays an agent: it calls the real binary with that agent's payloads,
// reads the answers by that agent's rules, and writes that agent's log.
type session struct {
	*clitest.Project
	t                   *testing.T
	agent, id, subagent string
	log                 string
	requests, total     int
}

func newSession(t *testing.T, p *clitest.Project, agent, id string) *session {
	s := &session{Project: p, t: t, agent: agent, id: id}
	s.log = pick(s, "", `{"timestamp":"2020-01-01T00:00:00Z","type":"session_meta","payload":{"id":"`+id+`"}}
{"timestamp":"2020-01-01T00:00:00Z","type":"turn_context","payload":{"model":"gpt-5"}}
`, `{"sessionId":"`+id+`"}`+"\n")
	return s
}

func pick[T any](s *session, claude, codex, gemini T) T {
	return map[string]T{"claude": claude, "codex": codex, "gemini": gemini}[s.agent]
}

func (s *session) logName() string {
	return fmt.Sprintf(pick(s, "~/.claude/projects/shop/%s.jsonl", "~/.codex/sessions/2026/01/01/rollout-%s.jsonl", "~/.gemini/tmp/shop/chats/session-%s.jsonl"), s.id)
}

// spend logs a request with a prompt of so many tokens.
func (s *session) spend(when time.Time, tokens int) {
	s.requests, s.total = s.requests+1, s.total+tokens
	s.log += fmt.Sprintf(pick(s,
		`{"type":"assistant","timestamp":%[1]q,"sessionId":%[2]q,"message":{"id":"%[2]s-%[3]d","model":"claude-sonnet-4-5","usage":{"input_tokens":%[4]d,"output_tokens":0}}}`,
		`{"timestamp":%[1]q,"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":%[5]d,"total_tokens":%[5]d},"last_token_usage":{"input_tokens":%[4]d,"total_tokens":%[4]d}}}}`,
		`{"id":"%[2]s-%[3]d","timestamp":%[1]q,"type":"gemini","content":"","model":"gemini-2.5-pro","tokens":{"input":%[4]d,"output":0,"total":%[4]d}}`,
	), when.Format(time.RFC3339Nano), s.id, s.requests, tokens, s.total) + "\n"
	s.Write(s.logName(), s.log)
}

// An outcome is what the agent makes of an answer.
type outcome struct {
	context, shown string
	// held is why a tool call did not run unasked, and halted why the agent cannot work on.
	held, halted string
}

func (s *session) send(event string, fields object) outcome {
	s.t.Helper()
	payload := object{"session_id": s.id, "transcript_path": s.Path(s.logName()), "cwd": s.Root, "hook_event_name": event}
	maps.Copy(payload, pick(s, object{"permission_mode": "default"}, object{"model": "gpt-5", "turn_id": "t"}, object{"timestamp": time.Now()}))
	if maps.Copy(payload, fields); s.subagent != "" {
		payload["agent_id"], payload["agent_type"] = s.subagent, "Explore"
	}
	input, _ := json.Marshal(payload)
	r := s.RunInput(string(input), "hook", s.agent)
	// On a busy machine a hook may rightly give up on a part, which the test then notices.
	if r.Status != 0 || r.Stderr != "" && !strings.Contains(r.Stderr, "deadline exceeded") {
		s.t.Fatalf("%s: status %d: %s", event, r.Status, r.Stderr)
	}
	return s.read(event, r.Stdout)
}

func (s *session) read(event, output string) (o outcome) {
	s.t.Helper()
	if output == "" {
		return o
	}
	var a struct {
		Continue                                    *bool
		StopReason, Decision, Reason, SystemMessage string
		HookSpecificOutput                          struct {
			HookEventName, AdditionalContext, PermissionDecision, PermissionDecisionReason string
		}
	}
	decoder := json.NewDecoder(strings.NewReader(output))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&a); err != nil || decoder.More() {
		s.t.Fatalf("%s: %v in %s", event, err, output)
	}
	specific, stops := a.HookSpecificOutput, a.Continue != nil && !*a.Continue
	o.context, o.shown = specific.AdditionalContext, a.SystemMessage
	takesContext := pick(s,
		[]string{"SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"},
		[]string{"SessionStart", "SubagentStart", "UserPromptSubmit", "PostToolUse"},
		[]string{"SessionStart", "BeforeAgent", "AfterTool"})
	switch {
	case o.context != "" && (!slices.Contains(takesContext, event) || specific.HookEventName != event),
		len(o.context) > 10000 || tokenest.Exact(o.context) > 2500,
		s.agent == "codex" && event == "PreToolUse" && (stops || specific.PermissionDecision == "ask"),
		s.agent == "gemini" && specific.PermissionDecision != "",
		(event == "Stop" || event == "AfterAgent") && a.Decision != "":
		s.t.Fatalf("%s does not take this at %s: %s", s.agent, event, output)
	case stops:
		o.halted = a.StopReason
	case a.Decision == "block":
		o.halted = a.Reason
	case a.Decision == "deny":
		o.held = a.Reason
	case specific.PermissionDecision != "":
		o.held = specific.PermissionDecisionReason
	}
	return o
}

func (s *session) start() outcome {
	s.t.Helper()
	return s.send("SessionStart", object{"source": "startup"})
}

func (s *session) compact() outcome {
	s.t.Helper()
	return s.send(pick(s, "SessionStart", "SessionStart", "PreCompress"), pick(s, object{"source": "compact"}, object{"source": "compact"}, object{"trigger": "manual"}))
}

func (s *session) prompt(text string) outcome {
	s.t.Helper()
	return s.send(pick(s, "UserPromptSubmit", "UserPromptSubmit", "BeforeAgent"), object{"prompt": text})
}

func (s *session) reply(text string) outcome {
	s.t.Helper()
	key := pick(s, "last_assistant_message", "last_assistant_message", "prompt_response")
	return s.send(pick(s, "Stop", "Stop", "AfterAgent"), object{key: text, "stop_hook_active": false})
}

// tool calls the hooks around a tool, and runs it unless it is held.
func (s *session) tool(name string, input object, run func() (event string, result object)) outcome {
	s.t.Helper()
	call := object{"tool_name": name, "tool_input": input}
	before := s.send(pick(s, "PreToolUse", "PreToolUse", "BeforeTool"), call)
	if before.held != "" || before.halted != "" || run == nil {
		return before
	}
	event, result := run()
	maps.Copy(call, result)
	after := s.send(event, call)
	after.context, after.shown = before.context+after.context, before.shown+after.shown
	return after
}

// edit replaces one line.
func (s *session) edit(path, old, text string) outcome {
	s.t.Helper()
	replace := object{"file_path": s.Path(path), "old_string": old, "new_string": text}
	patch := object{"command": fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, old, text)}
	return s.tool(pick(s, "Edit", "apply_patch", "replace"), pick(s, replace, patch, replace), func() (string, object) {
		if !strings.Contains(s.Read(path), old) {
			s.t.Fatalf("%s lacks %q", path, old)
		}
		s.Write(path, strings.Replace(s.Read(path), old, text, 1))
		return pick(s, "PostToolUse", "PostToolUse", "AfterTool"),
			object{"tool_response": pick[any](s, object{"filePath": s.Path(path)}, "Success.", object{"llmContent": "Successfully modified file"})}
	})
}

func (s *session) shell(command, output string, status int) outcome {
	s.t.Helper()
	return s.tool(pick(s, "Bash", "Bash", "run_shell_command"), object{"command": command}, func() (string, object) {
		if s.agent == "claude" && status != 0 {
			return "PostToolUseFailure", object{"error": fmt.Sprintf("Exit code %d\n%s", status, output), "is_interrupt": false}
		}
		return pick(s, "PostToolUse", "PostToolUse", "AfterTool"), object{"tool_response": pick[any](s,
			object{"stdout": output, "stderr": ""}, output, object{"llmContent": fmt.Sprintf("Output: %s\nExit Code: %d", output, status)})}
	})
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("unwanted %q in:\n%s", word, text)
		}
	}
}

func quiet(t *testing.T, o outcome) {
	t.Helper()
	if o != (outcome{}) {
		t.Errorf("want nothing, got %+v", o)
	}
}
