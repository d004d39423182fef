package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// A handle stands for a conversation where no hook names one. The server makes
// it, because one server can serve many conversations, and the ids that models
// make up would collide. Only a conversation that has read an answer knows its handle.
const (
	handlePrefix = "ctx-"
	handleLength = len(handlePrefix) + 8
)

// callContext makes a pack for the conversation that asks, as a difference from what that holds.
func callContext(ctx context.Context, e *engine.Engine, text json.RawMessage) (string, error) {
	var request engine.ContextRequest
	if err := engine.DecodeRequest(text, &request); err != nil {
		return "", err
	}
	footer := ""
	if key, ok := e.CallerSession(request.Task); ok {
		request.Session, request.Subagent = key.ID, key.Subagent
	} else if len(request.Session) != handleLength || !strings.HasPrefix(request.Session, handlePrefix) {
		if footer = "\n"; request.Session != "" {
			footer += fmt.Sprintf("No answer gave the session %.40q, so it was ignored. ", request.Session)
		}
		request.Session = strings.ToLower(handlePrefix + rand.Text())[:handleLength]
		footer += fmt.Sprintf("While you hold this answer, pass session: %q to be spared repeats.\n", request.Session)
		if room := cmp.Or(request.Budget, engine.DefaultBudget) - tokenest.Of(footer); room > 0 {
			request.Budget = room
		} else {
			request.Session, footer = "", ""
		}
	}
	result, err := e.Context(engine.WithCaller(ctx, engine.Agent), request)
	if err != nil {
		return "", err
	}
	return result.Text + footer, nil
}
