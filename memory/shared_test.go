package memory_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

func TestSharedDecisionsGoWithTheFiles(t *testing.T) {
	root := t.TempDir()
	author := memory.New(newStore(t), memory.Options{Root: root})
	teammate := memory.New(newStore(t), memory.Options{Root: root})
	write(t, author, "Search runs on Solr.")
	first := writeAs(t, author, memory.Person, memory.Entry{Text: "Search runs on Solr.", Author: "Ann", Share: true}).Memory
	expect(t, recall(t, author, "search"), first.Text)
	if quote := get(t, teammate, first.ID).Quote(); !strings.Contains(quote, `by "Ann", from the repository's`) {
		t.Errorf("got %s", quote)
	}

	second := writeAs(t, author, memory.Person, memory.Entry{Text: "Search moved from Solr to Typesense.", Share: true}).Memory
	expect(t, recall(t, teammate, "search"), second.Text)
	teammate.MarkUsed(t.Context(), get(t, teammate, first.ID), get(t, teammate, second.ID))

	// As on a branch that lacks the second decision.
	check(t, os.Rename(filepath.Join(root, second.File), filepath.Join(root, "aside")))
	expect(t, recall(t, teammate, "search"), first.Text)
	expect(t, recall(t, author, "search"), first.Text)
	check(t, os.Rename(filepath.Join(root, "aside"), filepath.Join(root, second.File)))

	_, err := teammate.Reject(t.Context(), second.ID)
	check(t, err)
	expect(t, recall(t, author, "search"), second.Text)
	_, err = author.Forget(t.Context(), second.ID)
	check(t, err)
	expect(t, recall(t, author, "search"), first.Text)
	expect(t, recall(t, teammate, "search"), first.Text)
}

func TestADecisionWithoutItsFileIsItsAuthorsAlone(t *testing.T) {
	root := t.TempDir()
	author := memory.New(newStore(t), memory.Options{Root: root})
	shared := writeAs(t, author, memory.Person, memory.Entry{Text: "Search runs on Solr.", Share: true}).Memory
	file, aside := filepath.Join(root, shared.File), filepath.Join(root, "aside")
	check(t, os.Rename(file, aside))
	author.MarkUsed(t.Context(), shared)
	expect(t, recall(t, author, "search"), shared.Text)
	if m := get(t, author, shared.ID); m.File != "" || m.MissingFile != shared.File || strings.Contains(m.Quote(), "repository") {
		t.Errorf("without its file: %+v", m)
	}
	check(t, os.Rename(aside, file))
	if m := get(t, author, shared.ID); m.File != shared.File || m.MissingFile != "" {
		t.Errorf("with its file: %+v", m)
	}
}

func TestSharedFilesAreReadWithCare(t *testing.T) {
	root, outside := t.TempDir(), filepath.Join(t.TempDir(), "private.md")
	folder := filepath.Join(root, memory.SharedFolder)
	check(t, os.MkdirAll(folder, 0o755))
	check(t, os.WriteFile(outside, []byte("Deploy notes from outside."), 0o600))
	_ = os.Symlink(outside, filepath.Join(folder, "link.md")) // Windows may refuse.
	for name, content := range map[string]string{
		"windows.md": "\ufeff---\r\nversion: 1\r\ndate: 2026-01-05\r\n---\r\n\r\nDeploy on Tuesdays.\x1b[0m\x07\r\n",
		"future.md":  "---\nversion: 2\n---\nDeploy never.",
		"broken.md":  "---\nabout: [\n---\nDeploy twice.",
		"huge.md":    strings.Repeat("Deploy. ", 1<<14),
	} {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
	warnings := 0
	bank := memory.New(newStore(t), memory.Options{Root: root, Warn: func(error) { warnings++ }})
	expect(t, recall(t, bank, "deploy"), "Deploy on Tuesdays.")
	if warnings != 3 {
		t.Errorf("got %d warnings", warnings)
	}
}
