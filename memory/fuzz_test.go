package memory

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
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

// Whatever an import accepts can be stored, indexed, exported and imported again.
func FuzzLines(f *testing.F) {
	f.Add(`{"text":"金额用分","ref":7,"time":"2026-03-14 09:30:00+0800","session":null}` + "\r\n\n")
	f.Add(`{"id":"0123456789","text":"Use getUser","kind":"rule","status":"superseded","last_used":"2026-01-01T00:00:00Z",` +
		`"alternatives":["b"],"anchors":[{"path":"a.go","symbol":"F","hash":"7","state":"deleted","sketch":"AAE="}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		memories, _ := ReadLines(strings.NewReader(text))
		for _, m := range memories {
			if m.complete() != nil {
				continue
			}
			search.New().Put(m.document())
			line, err := json.Marshal(m)
			if err != nil {
				t.Fatal(err)
			}
			again, err := parseLine(line)
			if err != nil || again.ID != m.ID || again.Text != m.Text || !again.Time.Equal(m.Time) {
				t.Errorf("%s came back as %+v, %v", line, again, err)
			}
		}
	})
}

// What is shared reads the same in a teammate's clone.
func FuzzSharing(f *testing.F) {
	f.Add("---\nUse cents: floats round.", "Ann: \"A\"", "a b/订单.go", "Service.Place")
	f.Add("Resolve these:\n<<<<<<< ours", "", "", "")
	f.Fuzz(func(t *testing.T, text, author, path, symbol string) {
		m := Memory{Text: text, Author: author, Kind: Rule, Anchors: []Anchor{{Path: path, Symbol: symbol}}}
		if m.clean() != nil {
			return
		}
		content, err := formatShared(m, nil)
		if err != nil {
			return
		}
		read, err := parseShared("a.md", content, time.Time{})
		if err != nil || !slices.Equal(strings.Fields(read.Text), strings.Fields(cleanText(m.Text))) || read.Kind != Rule {
			t.Errorf("%q was read as %+v, %v", content, read, err)
		}
	})
}
