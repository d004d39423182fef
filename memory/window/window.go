// Package window is short-term memory: it keeps a conversation under a number
// of tokens by folding its older turns into a rolling summary, with no model call.
package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// The defaults of [Options].
const (
	DefaultMaxTokens = 8000
	DefaultRatio     = 0.3
)

// Options adjust [Compress]. The zero value has the defaults.
type Options struct {
	MaxTokens int
	// Ratio is the size of the summary against the turns that it replaces, where there is room for that.
	Ratio float64
	// Count counts the tokens of a text. The default counts as GPT-4o does.
	Count func(string) int
	// Compressor replaces [Excerpts].
	Compressor Compressor
}

// Compressor sums up the older turns, which may start with an earlier summary, in at most budget tokens.
type Compressor interface {
	Summarize(ctx context.Context, older []Message, budget int, count func(string) int) (string, error)
}

// Result is a conversation within its limit.
type Result struct {
	Messages     []Message `json:"messages"`
	Tokens       int       `json:"tokens"`
	TokensBefore int       `json:"tokens_before"`
	// Summarized counts the messages that the summary replaces.
	Summarized int `json:"summarized"`
}

// TooLargeError says that what must stay whole is over the limit by itself.
type TooLargeError struct{ Needed, MaxTokens int }

// Error gives both sizes.
func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the system prompt and the last turn, which stay whole, take %d tokens, and the limit is %d", e.Needed, e.MaxTokens)
}

const summaryHeading = "[Summary of earlier turns. It quotes them, oldest first.]\n"

const (
	// Providers add a few tokens around each message, and about this many for a picture.
	messageTokens = 4
	imageTokens   = 1000
	// However much there is to sum up, the latest turns get latestShare of the
	// room, and the last leastTurns of them up to twice that.
	latestShare = 0.3
	leastTurns  = 4
)

// A turn is a message with the tool results that answer it.
type turn struct {
	messages []Message
	tokens   int
}

// Compress returns messages as they are if they fit. Otherwise it keeps the
// system messages and the latest turns whole, with a summary of the rest
// between them. Give it its own result with more turns, and the summary rolls on.
func Compress(ctx context.Context, messages []Message, options Options) (*Result, error) {
	limit, ratio := cmp.Or(options.MaxTokens, DefaultMaxTokens), cmp.Or(options.Ratio, DefaultRatio)
	if limit < 0 || !(ratio > 0 && ratio <= 1) {
		return nil, fmt.Errorf("want a positive limit and a ratio above 0 and up to 1, not %d and %v", limit, ratio)
	}
	if options.Count == nil {
		options.Count = tokenest.Exact
	}
	if options.Compressor == nil {
		options.Compressor = Excerpts{}
	}
	system, turns := group(messages, options.Count)
	total := system.tokens + size(turns)
	if total <= limit {
		return &Result{Messages: append([]Message{}, messages...), Tokens: total, TokensBefore: total}, nil
	}
	if needed := system.tokens + size(turns[max(0, len(turns)-1):]); needed > limit {
		return nil, &TooLargeError{Needed: needed, MaxTokens: limit}
	}
	cut, budget := plan(turns, limit-system.tokens, ratio)
	older := flatten(turns[:cut])
	result := &Result{Messages: system.messages, Tokens: system.tokens + size(turns[cut:]), TokensBefore: total, Summarized: len(older)}
	summary, err := summarize(ctx, older, budget, options)
	if err != nil {
		return nil, err
	}
	if summary != "" {
		// Not as the system: it quotes tools, whose words must not gain authority.
		result.Messages = append(result.Messages, Message{Role: "user", Content: summary})
		result.Tokens += options.Count(summary) + messageTokens
	}
	result.Messages = append(result.Messages, flatten(turns[cut:])...)
	return result, nil
}

// summarize holds any Compressor to the budget.
func summarize(ctx context.Context, older []Message, budget int, options Options) (string, error) {
	room := budget - messageTokens - options.Count(summaryHeading)
	if room <= 0 {
		return "", nil
	}
	text, err := options.Compressor.Summarize(ctx, older, room, options.Count)
	for text != "" && options.Count(summaryHeading+text)+messageTokens > budget {
		text = text[:max(0, strings.LastIndexAny(text, "\n "))]
	}
	if err != nil || text == "" {
		return "", err
	}
	return summaryHeading + text, nil
}

func group(messages []Message, count func(string) int) (system turn, turns []turn) {
	for _, message := range messages {
		if !message.isSystem() && (!message.IsToolResult() || len(turns) == 0) {
			turns = append(turns, turn{})
		}
		owner := &system
		if !message.isSystem() {
			owner = &turns[len(turns)-1]
		}
		owner.messages = append(owner.messages, message)
		owner.tokens += count(message.Content) + messageTokens + message.images*imageTokens
	}
	return system, turns
}

// plan returns the first turn that stays whole, and the size of the summary before it.
func plan(turns []turn, room int, ratio float64) (cut, budget int) {
	// An earlier summary has been compressed already.
	shrunk := func(t turn) float64 {
		if t.messages[0].IsSummary() {
			return float64(t.tokens)
		}
		return float64(t.tokens) * ratio
	}
	cut = len(turns) - 1
	latest, wanted := turns[cut].tokens, 0.0
	for _, t := range turns[:cut] {
		wanted += shrunk(t)
	}
	for ; cut > 0; cut-- {
		next := turns[cut-1]
		share := latestShare
		if len(turns)-cut < leastTurns {
			share *= 2
		}
		grown := float64(latest + next.tokens)
		if grown > share*float64(room) && grown+wanted-shrunk(next) > float64(room) {
			break
		}
		latest, wanted = latest+next.tokens, wanted-shrunk(next)
	}
	return cut, min(room-latest, int(wanted))
}

func size(turns []turn) (tokens int) {
	for _, t := range turns {
		tokens += t.tokens
	}
	return tokens
}

func flatten(turns []turn) (messages []Message) {
	for _, t := range turns {
		messages = append(messages, t.messages...)
	}
	return slices.Clip(messages)
}
