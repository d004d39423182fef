package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Role is who speaks in a conversation.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Event is one message of a conversation.
type Event struct {
	Session string `json:"session,omitempty"`
	Role    Role   `json:"role"`
	Text    string `json:"text"`
	Author  string `json:"author,omitempty"`
}

const (
	// Only so much is read from either end of a message; between them lies what was pasted.
	maxEventBytes = 32 << 10
	// A model states many things, and each proposal costs a person's attention.
	maxProposals = 2
)

// Observe stores what a message holds of rules, decisions and recurring
// topics, which for most is nothing. A user's are active, an assistant's are
// proposed, and a tool's output is never read.
func (b *Bank) Observe(ctx context.Context, event Event) ([]Written, error) {
	source := Person
	switch event.Role {
	case User:
	case Assistant:
		source = Agent
	case Tool, "system":
		return nil, nil
	default:
		return nil, invalid("unknown role %q; use user, assistant or tool", event.Role)
	}
	text, err := b.withoutCitations(ctx, ends(strings.ToValidUTF8(event.Text, "")))
	if err != nil {
		return nil, err
	}
	statements := speech.Statements(text)
	if len(statements) > 0 {
		// A secret may span the places where the message was cut.
		if redacted := secrets.Redact(text); redacted != text {
			statements = speech.Statements(redacted)
		}
	} else if source == Person {
		if statements, err = b.reversals(ctx, text); err != nil {
			return nil, err
		}
	}
	if source == Agent {
		statements = statements[:min(len(statements), maxProposals)]
	}
	var results []Written
	for _, statement := range statements {
		written, err := b.capture(ctx, source, event, statement)
		if err != nil {
			return results, err
		}
		if written.Memory.ID != "" {
			results = append(results, written)
		}
	}
	if source == Person && (len(statements) == 0 || len(results) > 0) {
		results = append(results, b.noteTopic(ctx, event, text, results)...)
	}
	return results, nil
}

func ends(text string) string {
	if len(text) <= 2*maxEventBytes {
		return text
	}
	head, tail := text[:maxEventBytes], text[len(text)-maxEventBytes:]
	head, tail = head[:strings.LastIndexByte(head, '\n')+1], tail[strings.IndexByte(tail, '\n')+1:]
	// The cut must not turn the inside of a code block out.
	if strings.Count(text[len(head):len(text)-len(tail)], "```")%2 == 1 {
		head += "```\n"
	}
	return head + strings.ToValidUTF8(tail, "")
}

// withoutCitations removes the lines that show a memory with its ID, as packs and recall print them.
func (b *Bank) withoutCitations(ctx context.Context, text string) (string, error) {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		_, rest, _ := strings.Cut(line, citation)
		return isID(rest[:min(len(rest), idLength)])
	})
	leadingID := func(line string) string {
		for word := range terms.Words(line) {
			if isID(word) {
				return word
			}
			break
		}
		return ""
	}
	var err error
	if slices.ContainsFunc(lines, func(line string) bool { return leadingID(line) != "" }) {
		err = b.view(ctx, func(Reader) error {
			lines = slices.DeleteFunc(lines, func(line string) bool { return leadingID(line) != "" && b.index.Has(leadingID(line)) })
			return nil
		})
	}
	return strings.Join(lines, ""), err
}

// capture stores a statement, unless it is a memory coming back.
func (b *Bank) capture(ctx context.Context, source Source, event Event, statement speech.Statement) (Written, error) {
	entry := Entry{Text: statement.Text, Kind: kindOf(statement.Kind), Session: event.Session, Author: event.Author}
	m, err := b.draft(ctx, source, entry)
	if err != nil {
		return Written{}, err
	}
	if source == Person {
		if m.Confidence = statement.Confidence; !statement.Requested {
			m.Priority = High
		}
	}
	var written Written
	err = b.update(ctx, func(writer Writer) error {
		echo, err := b.isEcho(writer, m)
		if err == nil && !echo {
			written, err = b.admit(writer, m, entry)
		}
		return err
	})
	return written, err
}

// isEcho reports whether m only quotes memories. The exception is a person
// saying just what one memory in force says, which strengthens it.
func (b *Bank) isEcho(reader Reader, m Memory) (bool, error) {
	twins, err := b.load(reader, b.index.WithGist(gistOf(m.Text))...)
	if err != nil || len(twins) > 0 {
		return m.Source != Person || !slices.ContainsFunc(twins, func(twin Memory) bool { return twin.Status == Active }), err
	}
	known, err := b.load(reader, b.alike(m.Text, classActive|classProposed|classRetired)...)
	if err != nil {
		return false, err
	}
	var quoted []string
	for _, other := range known {
		for _, sentence := range speech.Sentences(other.Text) {
			quoted = append(quoted, speech.Gist(sentence))
		}
	}
	sentences := speech.Sentences(m.Text)
	own := slices.DeleteFunc(slices.Clone(sentences), func(sentence string) bool {
		// "Earlier decision: ..." introduces a quotation as well.
		_, introduced, _ := strings.Cut(strings.ReplaceAll(sentence, "：", ": "), ": ")
		return slices.Contains(quoted, speech.Gist(sentence)) || introduced != "" && slices.Contains(quoted, speech.Gist(introduced))
	})
	return len(own) < len(sentences) && len(speech.Statements(speech.Join(own))) == 0, nil
}
