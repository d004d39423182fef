package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/internal/session"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
)

const (
	storyTokens = 450
	// turnTokens is the most that a story keeps of one message.
	turnTokens  = 150
	maxTurnRead = 8 << 10
)

// record adds the event's text to the session's rolling summary. It leaves out
// what became a memory, which returns only while it is in force, and whatever
// the agent says of code that the map lacks.
func (c *hookCall) record(ctx context.Context, role memory.Role, captured []memory.Memory) {
	var kept []string
	room := turnTokens
	for _, sentence := range sentencesOf(secrets.Redact(termtext.Clip(c.Text, maxTurnRead))) {
		sentence = termtext.Clip(sentence, 2*turnTokens)
		isMemory := slices.ContainsFunc(captured, func(m memory.Memory) bool { return m.Kind != memory.Topic && isSaidIn(sentence, m.Text) })
		if tokens := tokenest.Of(sentence); tokens <= room && !isMemory && (role == memory.User || c.namesRealCode(sentence)) {
			kept, room = append(kept, sentence), room-tokens
		}
	}
	if len(kept) == 0 {
		return
	}
	turns := append(c.state.Story.Turns, window.Message{Role: string(role), Content: strings.Join(kept, " ")})
	result, err := window.Compress(ctx, turns, window.Options{MaxTokens: storyTokens, Ratio: c.config.Memory.ShortTerm.CompressionRatio})
	if c.check(err); err == nil {
		c.state.Story.Turns = result.Messages
	}
}

// sentencesOf leaves out blocks of code.
func sentencesOf(text string) (sentences []string) {
	ends := strings.NewReplacer(". ", ".\n", "? ", "?\n", "! ", "!\n", "。", "。\n", "？", "？\n", "！", "！\n")
	for i, prose := range strings.Split(text, "```") {
		for line := range strings.Lines(ends.Replace(prose)) {
			if line = strings.TrimSpace(line); line != "" && i%2 == 0 {
				sentences = append(sentences, line)
			}
		}
	}
	return sentences
}

// isSaidIn reports whether a sentence and a memory's text are mostly one within the other.
func isSaidIn(sentence, text string) bool {
	own, other := terms.Of(sentence), terms.Of(text)
	if len(own) > len(other) {
		own, other = other, own
	}
	missing := slices.DeleteFunc(slices.Clone(own), func(term string) bool { return slices.Contains(other, term) })
	return len(own) > 0 && 4*len(missing) <= len(own)
}

// codeMention matches what prose marks as code: by backticks, parentheses or a noun beside it.
var codeMention = sync.OnceValue(func() *regexp.Regexp {
	const nouns = `(?:function|method|class|helper|type|struct|interface)`
	return regexp.MustCompile("`([\\w./-]+)(?:\\([^`]*\\))?`" + `|([\w.]+)\(|\b([A-Z]\w*) ?(?:` + nouns + `\b|函数|方法)|\b` + nouns + ` ([A-Z]\w*)`)
})

// namesRealCode reports whether the project has all the code that a sentence names.
func (c *hookCall) namesRealCode(sentence string) bool {
	var names []string
	for word := range terms.Words(sentence) {
		if isCompound(word) {
			names = append(names, word)
		}
	}
	for _, match := range codeMention().FindAllStringSubmatch(sentence, -1) {
		if name := strings.Join(match[1:], ""); !terms.IsStopWord(strings.ToLower(name)) {
			names = append(names, name)
		}
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		if _, err := os.Lstat(filepath.Join(c.Root(), name)); err == nil && filepath.IsLocal(name) {
			return false
		}
		return c.snapshot() == nil || len(c.snapshot().Named(name)) == 0
	})
}

// isCompound reports whether a word is written in camelCase or snake_case.
func isCompound(word string) bool {
	previous := ' '
	for _, r := range word {
		if r == '_' || unicode.IsUpper(r) && unicode.IsLower(previous) {
			return true
		}
		previous = r
	}
	return false
}

// tell says where a session left off.
func (c *hookCall) tell(ctx context.Context, story session.Story) {
	if story.Ended.IsZero() {
		return
	}
	var text strings.Builder
	for _, turn := range story.Turns {
		if turn.IsSummary() {
			_, summary, _ := strings.Cut(turn.Content, "\n")
			fmt.Fprintf(&text, "- earlier: %q\n", strings.Join(strings.Fields(summary), " "))
		} else {
			fmt.Fprintf(&text, "- %s: %q\n", turn.Role, turn.Content)
		}
	}
	if len(story.Edited) > 0 {
		fmt.Fprintf(&text, "- files edited: %q\n", story.Edited)
	}
	if text.Len() > 0 {
		when := story.Ended.Local().Format("Mon 2 Jan 15:04")
		c.say(fmt.Sprintf("\nWhere the last session left off, %s (quoted by ctx-lsp; the assistant's claims are unchecked):\n%s", when, &text))
	}
	var decided []memory.Memory
	for _, id := range slices.Backward(story.Decided) {
		if m, err := c.storedMemory(ctx, id); err == nil && m.Status == memory.Active {
			decided = append(decided, m)
		}
	}
	c.quoteMemories("\nDecided in the last session (quoted by ctx-lsp):", decided, decidedBytes)
}
