package memory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/markdown"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Document is a Markdown file. Its Path, with forward slashes, becomes the Ref of its memories.
type Document struct {
	Path    string
	Content []byte
	// Named says that a person asked for this very file, and not for a folder that holds it.
	Named bool
}

// ReadDocuments turns Markdown into memories for [Bank.Import]. An
// architecture decision record gives one, with its status and its links to the
// other records. An instruction file, such as AGENTS.md, gives one for each
// point, and so does any other document that is Named.
func ReadDocuments(documents ...Document) (memories []Memory, skipped []string, err error) {
	var records []parsedRecord
	for _, document := range documents {
		front, body, err := markdown.Split(document.Content)
		if err != nil {
			return nil, nil, invalid("%s: %v", document.Path, err)
		}
		name := strings.ToLower(path.Base(document.Path))
		instructs := slices.Contains([]string{"agents.md", "claude.md", "claude.local.md", "gemini.md", "copilot-instructions.md"}, name)
		record, isRecord := markdown.ParseRecord(front, body)
		switch {
		case instructs || !isRecord && document.Named:
			memories = append(memories, readInstructions(document.Path, body)...)
		case !isRecord || !document.Named && (strings.Contains(name, "template") || name == "readme.md" || name == "index.md"):
			skipped = append(skipped, document.Path)
		default:
			records = append(records, parsedRecord{record, recordMemory(document.Path, record)})
		}
	}
	return append(memories, linkRecords(records)...), skipped, nil
}

func readInstructions(file, body string) []Memory {
	var memories []Memory
	for _, point := range markdown.Instructions(body) {
		m := Memory{Ref: file, Text: point.Text, Kind: kindOf(speech.KindOf(cleanText(point.Text)))}
		if point.Heading != "" && !strings.HasSuffix(strings.ToLower(point.Heading), ".md") {
			m.Text = fmt.Sprintf("%s: %s", strings.TrimRight(point.Heading, ":："), point.Text)
		}
		// AGENTS.md and CLAUDE.md often say the same.
		m.ID = idOf(search.Hash("instruction", speech.Gist(m.Text)))
		memories = append(memories, m)
	}
	return memories
}

type parsedRecord struct {
	markdown.Record
	memory Memory
}

func recordMemory(file string, record markdown.Record) Memory {
	m := Memory{
		ID: idOf(search.Hash("record", file)), Ref: file, Text: record.Title, Kind: Decision, Status: Status(record.Status),
		Reason: record.Reason, Alternatives: record.Alternatives,
	}
	if record.Decision != "" {
		m.Text += ": " + record.Decision
	}
	m.Time, _ = parseDate(record.Date) // Without a date, it is that of the import.
	return m
}

func linkRecords(records []parsedRecord) []Memory {
	// A link may name a file that has since been renamed, so its number counts too.
	find := func(from Memory, reference string) *Memory {
		var numbered *Memory
		for i := range records {
			m := &records[i].memory
			if m.ID == from.ID || path.Dir(m.Ref) != path.Dir(from.Ref) {
				continue
			}
			if strings.EqualFold(path.Base(m.Ref), reference) {
				return m
			}
			if number := markdown.Number(reference); number >= 0 && number == markdown.Number(m.Ref) {
				numbered = m
			}
		}
		return numbered
	}
	link := func(older, newer *Memory) {
		older.Status, newer.Replaces = Superseded, appendNew(newer.Replaces, older.ID)
		if older.ReplacedBy == "" {
			older.ReplacedBy = newer.ID
		}
	}
	for i := range records {
		m := &records[i].memory
		for _, reference := range records[i].SupersededBy {
			if newer := find(*m, reference); newer != nil {
				link(m, newer)
			}
		}
		for _, reference := range records[i].Supersedes {
			if older := find(*m, reference); older != nil && (m.Status == Active || m.Status == Superseded) {
				link(older, m)
			}
		}
	}
	memories := make([]Memory, len(records))
	for i, record := range records {
		memories[i] = record.memory
	}
	return memories
}
