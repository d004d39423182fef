package memory_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

func TestExportedMemoriesImportUnchanged(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	write(t, bank, "We use Jest.")
	write(t, bank, "Replaced Jest with Vitest because it is faster.")
	writeAs(t, bank, memory.Agent, memory.Entry{Text: "缓存 <b>十分钟</b>过期"})
	want, err := bank.List(t.Context())
	check(t, err)
	var exported bytes.Buffer
	check(t, bank.Export(t.Context(), &exported))

	rows, err := memory.ReadLines(&exported)
	check(t, err)
	other := memory.New(newStore(t), memory.Options{})
	for _, count := range []memory.Imported{{Added: 3}, {Unchanged: 3}} {
		if imported, err := other.Import(t.Context(), rows); err != nil || imported != count {
			t.Errorf("got %+v, %v; want %+v", imported, err, count)
		}
	}
	if got, _ := other.List(t.Context()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestReadLines(t *testing.T) {
	rows, err := memory.ReadLines(strings.NewReader("\ufeff{\"text\":\"a\",\"ref\":7,\"time\":\"2026-01-02 03:04:05+0100\",\"session\":null}\r\n\r\n{\"text\":\"b\"}"))
	if err != nil || len(rows) != 2 || rows[0].Ref != "7" || rows[0].Time.Day() != 2 {
		t.Errorf("got %+v, %v", rows, err)
	}
	for line, want := range map[string]string{`[1]`: "JSON array", `1`: "not an object", `{"txt":"a"}`: `no "text"`, `{"text":5}`: `"text" cannot be a number`,
		`{"text":"a","time":"May"}`: "cannot read the time", "\xff\xfe{": "not UTF-8"} {
		if _, err := memory.ReadLines(strings.NewReader("{\"text\":\"a\"}\n" + line)); err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestReadInstructions(t *testing.T) {
	const content = "# AGENTS.md\r\n<!-- hidden -->\r\n## Style\r\nNever:\r\n- use `eval`\r\n-\u00a0commit **secrets**\r\n\r\n## Tests\r\n" +
		"Run them with:\r\n```sh\r\nmake test\r\n```\r\n* Fixtures live in [testdata](./testdata),\r\n  one per case\r\n    * keep them small\r\n"
	memories, _, err := memory.ReadDocuments(memory.Document{Path: "AGENTS.md", Content: []byte(content)})
	check(t, err)
	expect(t, texts(memories), "Style: Never: use `eval`", "Style: Never: commit secrets", "Tests: Run them with: `make test`",
		"Tests: Fixtures live in testdata, one per case: keep them small")
	memories, _, err = memory.ReadDocuments(memory.Document{Path: "AGENTS.md", Content: []byte("\x1b[31mNever mock the database.\x1b[0m")})
	if err != nil || len(memories) != 1 || memories[0].Kind != memory.Rule {
		t.Errorf("text pasted from a terminal gave %+v, %v", memories, err)
	}
}

func TestReadDecisionRecords(t *testing.T) {
	var documents []memory.Document
	for _, file := range [][2]string{
		{"0000-template.md", "# Title\n## Status\nAccepted | Superseded by ADR1\n## Decision\nFill in."},
		{"0001-queue.md", "# 1. Queue\n\nDate: 2024-03-01\n\n## Status\n\nSuperseded by [2](0002-old-name.md)\n\n## Context\n\nJobs get lost.\n\n## Decision\n\nUse Redis."},
		{"0002-queue.md", "---\nstatus: accepted\ndate: 2025-01-02\n---\n# Durable queue\n## Considered Options\n* SQS\n* Kafka\n" +
			"## Decision Outcome\nChosen option: \"SQS\", because it is managed.\n### Consequences\n* Good"},
		{"0003-mesh.md", "Mesh\n====\n* **Status:** Pending\n\n## Decision\nTry Linkerd."},
		{"0004-dns.md", "# ADR004: DNS\n## Status\nPartly superseded\n## Decision\nOne zone each."},
	} {
		documents = append(documents, memory.Document{Path: "adr/" + file[0], Content: []byte(file[1])})
	}
	memories, skipped, err := memory.ReadDocuments(documents...)
	check(t, err)
	expect(t, skipped, "adr/0000-template.md")
	var got []string
	for _, m := range memories {
		got = append(got, strings.Join(append([]string{string(m.Status), m.Text, m.Reason}, m.Alternatives...), "|"))
	}
	expect(t, got, "superseded|Queue: Use Redis.|Jobs get lost.", `active|Durable queue: Chosen option: "SQS", because it is managed.|it is managed|Kafka`,
		"proposed|Mesh: Try Linkerd.|", "active|DNS: One zone each.|")
	if memories[0].ReplacedBy != memories[1].ID || memories[0].Time.Year() != 2024 || memories[1].Time.Year() != 2025 {
		t.Errorf("got %+v", memories[:2])
	}
}
