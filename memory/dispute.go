package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// maxDisputed keeps a vague remark from filling the screen.
const maxDisputed = 3

// Disputed returns the active memories that a person's message seems to go
// against. After [Bank.Observe], those are the ones that it was not sure enough to retire.
func (b *Bank) Disputed(ctx context.Context, message string) ([]Memory, error) {
	text, err := b.withoutCitations(ctx, ends(strings.ToValidUTF8(message, "")))
	if err != nil {
		return nil, err
	}
	var disputed []Memory
	err = b.eachRemark(ctx, text, func(remark speech.Remark, older []Memory) {
		for i, relation := range remark.Claim.AgainstEach(textsOf(older)) {
			m := older[i]
			if (relation != speech.Unrelated || remark.Doubts(m.Text)) && !holds(disputed, m.ID) && !isFrom(m, text) {
				disputed = append(disputed, m)
			}
		}
	})
	return disputed[:min(len(disputed), maxDisputed)], err
}

// isFrom reports whether message says what m does, as it will if m was made from it.
func isFrom(m Memory, message string) bool {
	var said []string
	for _, paragraph := range speech.Paragraphs(secrets.Redact(message)) {
		for _, sentence := range speech.Sentences(paragraph) {
			said = append(said, speech.Gist(sentence))
		}
	}
	return !slices.ContainsFunc(speech.Sentences(m.Text), func(sentence string) bool { return !slices.Contains(said, speech.Gist(sentence)) })
}

// reversals returns, as decisions, the parts of a short message that take back
// a memory, however casually: "the batch size is 250 now".
func (b *Bank) reversals(ctx context.Context, text string) (statements []speech.Statement, err error) {
	err = b.eachRemark(ctx, text, func(remark speech.Remark, older []Memory) {
		covered := slices.ContainsFunc(statements, func(s speech.Statement) bool { return strings.Contains(s.Text, remark.Text) })
		if remark.Firm && !covered && slices.Contains(remark.Claim.AgainstEach(textsOf(older)), speech.Reverses) {
			statements = append(statements, speech.Statement{Kind: speech.Decision, Text: remark.Text, Confidence: 0.8})
		}
	})
	return statements, err
}

// eachRemark visits the remarks of a message, each with the active memories that are most like it.
func (b *Bank) eachRemark(ctx context.Context, text string, visit func(speech.Remark, []Memory)) error {
	remarks := speech.Remarks(text)
	if len(remarks) == 0 {
		return nil
	}
	return b.view(ctx, func(reader Reader) error {
		for _, remark := range remarks {
			older, err := b.load(reader, b.alike(remark.Text, classActive)...)
			if err != nil {
				return err
			}
			visit(remark, slices.DeleteFunc(older, func(m Memory) bool { return m.Kind == Topic || m.Kind == Change }))
		}
		return nil
	})
}

func textsOf(memories []Memory) []string {
	texts := make([]string, len(memories))
	for i, m := range memories {
		texts[i] = m.Text
	}
	return texts
}
