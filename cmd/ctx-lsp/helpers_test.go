package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

const shop = `
-- tax.py --
def rate():
    return 20
-- cart.py --
from tax import rate

def total():
    return rate()
`

const (
	database   = "~/.local/share/ctx-lsp/ctx-lsp.db"
	transcript = "~/.claude/projects/-shop/session.jsonl"
)

// reply is a line of Claude Code's log.
func reply(id int) string {
	const line = `{"type":"assistant","timestamp":"2026-06-01T10:00:00Z","sessionId":"s","cwd":"/shop",` +
		`"message":{"id":"m%d","model":"claude-sonnet-4-6","usage":{"input_tokens":1000,"output_tokens":100}}}` + "\n"
	return fmt.Sprintf(line, id)
}

type usageRow struct {
	Requests, Input, Output int
	CacheRead               int     `json:"cache_read"`
	CacheWrite              int     `json:"cache_write"`
	Cost                    float64 `json:"cost_usd"`
}

// usage returns all that one agent has used.
func usage(t *testing.T, p *clitest.Project) usageRow {
	t.Helper()
	var report struct{ Rows []usageRow }
	p.JSON(&report, "usage", "--by", "agent", "--since", "2026-01-01")
	if len(report.Rows) != 1 {
		t.Fatalf("usage has the rows %+v, want one", report.Rows)
	}
	return report.Rows[0]
}

// memories returns the texts of the active memories, sorted.
func memories(p *clitest.Project, flags ...string) []string {
	var list struct{ Memories []struct{ Text string } }
	p.JSON(&list, append([]string{"memory", "list"}, flags...)...)
	var texts []string
	for _, m := range list.Memories {
		texts = append(texts, m.Text)
	}
	slices.Sort(texts)
	return texts
}

func wantMemories(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the memories are %q, want %q", got, want)
	}
}

// wantFailure requires exit status 1, and a message that holds each of wants.
func wantFailure(t *testing.T, r clitest.Result, wants ...string) {
	t.Helper()
	if r.Status != 1 || strings.Contains(r.Stderr, "goroutine ") {
		t.Errorf("exit status %d, want a plain failure:\n%s%s", r.Status, r.Stdout, r.Stderr)
	}
	clitest.Contains(t, r.Stderr, wants...)
}

func wantAbsent(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("found %q in:\n%s", part, text)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
