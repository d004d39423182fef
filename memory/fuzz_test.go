package memory

import (
	"strings"
	"testing"
	"time"
)

func FuzzMarkdown(f *testing.F) {
	f.Add("---\nversion: 1\ndate: 2026-01-02\nabout: [a.go#F]\nreplaces: [b.md]\n---\n\nUse cents, because floats round.\n")
	f.Add("# 1. Use SQLite\n\nDate: 2026-01-02\n\n## Status\n\nSuperseded by [2](0002-b.md)\n\n## Decision\n\nWe chose **SQLite**.\n")
	f.Add("Style\n=====\n\n- 金额用分\n  1. `a`\n\n```go\nx\n```\n<!-- b -->\n| c | d |\n|--|--|\n| e | f |\n> g")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"AGENTS.md", "adr/0001-a.md"} {
			memories, _, err := ReadDocuments(Document{Path: name, Content: []byte(text)})
			if err != nil && !strings.Contains(err.Error(), name) {
				t.Errorf("%q does not name the file", err)
			}
			for _, m := range memories {
				if m.Global {
					t.Errorf("a project's file gave the global rule %q", m.Text)
				}
			}
		}
		m, err := parseShared("a.md", []byte(text), time.Time{})
		if err == nil && (m.Global || m.Source != Repository || strings.ContainsAny(m.Text+m.Author, "\x1b\x00")) {
			t.Errorf("a shared file gave %+v", m)
		}
	})
}
