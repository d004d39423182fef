// Package hook translates between the hook protocols of agents and the engine.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
	"github.com/ctx-lsp/ctx-lsp/internal/jsonlimit"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

const (
	// deadline is when a hook answers with what it has. Its caller allows a little more, for [Patience].
	deadline = 3 * time.Second
	// Patience is how long [Run] can need before its reply is written, unless its input never ends.
	Patience = deadline + time.Second
	maxInput = 32 << 20
)

// Run answers one call of an agent's hook. It writes one JSON object or nothing,
// and its error is for a log: the agent should go on regardless.
func Run(ctx context.Context, agent Agent, input io.Reader, output io.Writer) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	call, err := readCall(input)
	if err != nil {
		return err
	}
	event, known := agent.event(call)
	if !known {
		return nil
	}
	if event.Session == "" {
		return errors.New("the input has no session_id")
	}
	var overlooked error
	e, err := engine.Open(call.folder(), engine.WithLenientProject(func(err error) { overlooked = err }))
	if err != nil {
		// No budget is enforced while the user's settings are wrong, so the person should hear of it.
		if event.Moment == agentio.SessionStarted {
			_ = agent.write(output, call, event, &agentio.Reply{Notices: []string{"ctx-lsp is off: " + err.Error()}})
		}
		return err
	}
	reply, hookErr := e.Hook(ctx, event)
	if overlooked != nil && event.Moment == agentio.SessionStarted {
		reply.Notices = append(reply.Notices, "ctx-lsp ignores the project's settings: "+overlooked.Error())
	}
	err = errors.Join(overlooked, hookErr, agent.write(output, call, event, reply), closeInTime(e))
	if reply.WantsChanges { // which brings the map up to date too
		err = errors.Join(err, startChore("memory", "changes", "--dir", e.Root()))
	} else if reply.WantsIndex {
		err = errors.Join(err, startChore("index", "--dir", e.Root()))
	}
	return err
}

func readCall(input io.Reader) (*call, error) {
	text, err := io.ReadAll(io.LimitReader(input, maxInput+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxInput {
		return nil, fmt.Errorf("the input is longer than the limit of %d bytes", maxInput)
	}
	text = []byte(textfile.Decode(text))
	if err := jsonlimit.Check(text, jsonlimit.MaxValues); err != nil {
		return nil, fmt.Errorf("the input is refused: %w", err)
	}
	var c call
	err = json.Unmarshal(text, &c)
	// Other tools' inputs have fields of the same names and other types.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!ok || !strings.HasPrefix(wrong.Field, "tool_input")) {
		return nil, fmt.Errorf("the input is not a hook's JSON: %w", err)
	}
	return &c, nil
}

// startChore runs a command that ends by itself. It shares no pipe with the agent, which would wait for it.
func startChore(args ...string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, args...)
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// closeInTime lets the map be saved for the next hook, but waits for nothing that is stuck.
func closeInTime(e *engine.Engine) error {
	const patience = 300 * time.Millisecond
	closed := make(chan error, 1)
	go func() { closed <- e.Close() }()
	select {
	case err := <-closed:
		return err
	case <-time.After(patience):
		return nil
	}
}

// answer is the JSON that all three agents read. Codex rejects keys that it does not know.
type answer struct {
	Continue      *bool     `json:"continue,omitempty"`
	StopReason    string    `json:"stopReason,omitempty"`
	Decision      string    `json:"decision,omitempty"`
	Reason        string    `json:"reason,omitempty"`
	SystemMessage string    `json:"systemMessage,omitempty"`
	Specific      specifics `json:"hookSpecificOutput,omitzero"`
}

type specifics struct {
	Event      string `json:"hookEventName"`
	Context    string `json:"additionalContext,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
}

func (a Agent) write(output io.Writer, c *call, event agentio.Event, reply *agentio.Reply) error {
	out := answer{SystemMessage: forPerson(reply.Notices...), Specific: specifics{Context: reply.Context}}
	if reply.Halt != "" {
		a.halt(&out, event.Moment, forPerson(reply.Halt))
	} else if reply.Ask != "" {
		a.ask(&out, forPerson(reply.Ask), reply.Instead)
	}
	if out.Specific != (specifics{}) {
		out.Specific.Event = c.Event
	}
	if out == (answer{}) {
		return nil
	}
	encoder := json.NewEncoder(output)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}

// forPerson joins lines for a terminal, well within any agent's limit.
func forPerson(lines ...string) string {
	const maxLine, maxLines = 500, 12
	var shown []string
	for _, line := range lines[:min(len(lines), maxLines)] {
		line = termtext.Line(line)
		shown = append(shown, strings.ToValidUTF8(line[:min(len(line), maxLine)], ""))
	}
	if more := len(lines) - maxLines; more > 0 {
		shown = append(shown, fmt.Sprintf("ctx-lsp: and %d more, which `ctx-lsp memory list` shows", more))
	}
	return strings.Join(shown, "\n")
}
