package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/wire"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const howToSetModel = `no model is set. Add one of these to %s:

  ask:                              # Ollama, or any OpenAI-compatible server
    url: http://localhost:11434/v1
    model: qwen3-coder

  ask:                              # Anthropic
    url: https://api.anthropic.com
    model: claude-sonnet-4-6
    key_env: ANTHROPIC_API_KEY

` + "`ctx-lsp context` needs no model: it prints the pack, to paste anywhere"

// Ask is [Engine.Run] with the model in the user's settings. It passes each
// piece of the answer to onText, which may be nil, as it arrives.
func (e *Engine) Ask(ctx context.Context, r RunRequest, onText func(text string)) (*RunResult, error) {
	settings := e.config.Ask
	if r.Model = cmp.Or(r.Model, settings.Model); settings.URL == "" || r.Model == "" {
		return nil, fmt.Errorf(howToSetModel, e.dirs.UserFile())
	}
	endpoint := wire.Endpoint{Format: wire.Chat, URL: string(settings.URL), Key: strings.TrimSpace(os.Getenv(settings.KeyEnv))}
	if settings.API == "anthropic" || (settings.API == "" && strings.HasPrefix(cmp.Or(settings.Model, r.Model), "claude")) {
		endpoint.Format = wire.Anthropic
	}
	if settings.KeyEnv != "" && endpoint.Key == "" {
		// The name is not quoted, since people put the key itself there.
		return nil, fmt.Errorf("the environment variable that ask.key_env names is not set; see %s", e.dirs.UserFile())
	}
	return e.Run(ctx, r, func(ctx context.Context, prompt Prompt) (Reply, error) {
		chat := wire.Conversation{Model: prompt.Model, System: prompt.System, MaxOutput: prompt.MaxOutput}
		for _, message := range prompt.Messages {
			chat.Add(message.Role, message.Content)
		}
		var text strings.Builder
		seen, err := endpoint.Stream(ctx, chat, func(piece string) {
			if text.WriteString(piece); onText != nil {
				onText(piece)
			}
		})
		if seen == nil {
			return Reply{reported: &meter.Record{Failed: true, Basis: meter.Measured}}, err
		}
		return Reply{Text: text.String(), Truncated: seen.Truncated, reported: new(seen.Record()), steps: seen.Extras}, err
	})
}
