package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// The limits of one import.
const (
	MaxImportSize    = 256 << 20 // bytes of JSON lines
	maxDocumentSize  = 1 << 20
	maxImportedFiles = 5000
)

// ImportResult counts what an import did.
type ImportResult struct {
	memory.Imported
	// Skipped lists a folder's Markdown files that are neither decision records nor instructions.
	Skipped []string `json:"skipped,omitempty"`
}

// ImportMemories reads a file of JSON lines, a Markdown file such as AGENTS.md,
// or a folder of decision records. It is no operation, since it reads any path
// that it is given.
func (e *Engine) ImportMemories(ctx context.Context, path string) (*ImportResult, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !textfile.IsMarkdown(path) {
		content, err := textfile.ReadNamed(path, MaxImportSize)
		if err != nil {
			return nil, err
		}
		return e.ImportMemoryLines(ctx, path, content)
	}
	documents, err := e.readDocuments(path)
	if err != nil {
		return nil, err
	}
	memories, skipped, err := memory.ReadDocuments(documents...)
	if err != nil {
		return nil, err
	}
	if info.IsDir() && len(memories) == 0 {
		return nil, fmt.Errorf("%s holds no decision record and no AGENTS.md or CLAUDE.md", path)
	}
	return e.importMemories(ctx, memories, skipped)
}

// ImportMemoryLines reads JSON lines. The name is for errors.
func (e *Engine) ImportMemoryLines(ctx context.Context, name string, content []byte) (*ImportResult, error) {
	memories, err := memory.ReadLines(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; nothing was imported", name, err)
	}
	return e.importMemories(ctx, memories, nil)
}

func (e *Engine) importMemories(ctx context.Context, memories []memory.Memory, skipped []string) (*ImportResult, error) {
	if callerOf(ctx) != Person {
		return nil, ErrNotAllowed
	}
	bank, err := e.Memory(ctx)
	if err != nil {
		return nil, err
	}
	imported, err := bank.Import(ctx, memories)
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was imported", err)
	}
	return &ImportResult{Imported: imported, Skipped: skipped}, nil
}

// ExportMemories writes all memories as the JSON lines that an import reads.
func (e *Engine) ExportMemories(ctx context.Context, output io.Writer) error {
	_, err := readMemory(ctx, e, func(bank *memory.Bank) (any, error) { return nil, bank.Export(ctx, output) })
	return err
}

// readDocuments reads a Markdown file, or those in and below a folder. It follows no link that it finds there.
func (e *Engine) readDocuments(start string) (documents []memory.Document, err error) {
	if info, err := os.Stat(start); err == nil && info.IsDir() {
		start += string(filepath.Separator) // so that the walk enters a link that was named
	}
	err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		switch named := path == start; {
		case err != nil:
			return err
		case entry.IsDir() && !named && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "vendor"):
			return filepath.SkipDir
		case entry.IsDir() || !named && (!entry.Type().IsRegular() || !textfile.IsMarkdown(path)):
			return nil
		case len(documents) == maxImportedFiles:
			return fmt.Errorf("%s holds more than %d Markdown files; name the folder of the decision records", start, maxImportedFiles)
		}
		content, err := textfile.ReadNamed(path, maxDocumentSize)
		name, outside := e.Rel(path)
		if outside != nil {
			name = filepath.Base(filepath.Dir(path)) + "/" + entry.Name()
		}
		documents = append(documents, memory.Document{Path: name, Content: content, Named: path == start})
		return err
	})
	return documents, err
}
