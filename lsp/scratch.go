package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// abandonedAfter is the age at which the folder of a server that was killed is removed.
const abandonedAfter = 7 * 24 * time.Hour

// scratch is a private folder for the results and drafts that open as documents.
// It lasts as long as the server.
type scratch struct {
	parent string

	mu    sync.Mutex
	dir   string
	count int
}

// write makes a new file each time, because editors do not all reload an open one.
func (s *scratch) write(name, text string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := os.Stat(s.dir); err != nil {
		if s.dir, err = s.create(); err != nil {
			return "", fmt.Errorf("nowhere to put the document: %w", err)
		}
	}
	s.count++
	extension := filepath.Ext(name)
	path := filepath.Join(s.dir, fmt.Sprintf("%s-%d%s", name[:len(name)-len(extension)], s.count, extension))
	return path, os.WriteFile(path, []byte(text), 0o600)
}

func (s *scratch) create() (string, error) {
	if err := os.MkdirAll(s.parent, 0o700); err != nil {
		return "", err
	}
	others, _ := os.ReadDir(s.parent)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(s.parent, other.Name()))
		}
	}
	return os.MkdirTemp(s.parent, "")
}

// holds reports whether a file is in any server's scratch folder.
func (s *scratch) holds(name string) bool {
	_, inside := relative(s.parent, name)
	return inside
}

func (s *scratch) remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = os.RemoveAll(s.dir)
}

// open has the editor show a file. One that cannot is told where the file is.
func (s *server) open(ctx context.Context, path string) error {
	if !s.showDocument(ctx, path) {
		s.showMessage(protocol.MessageTypeInfo, "open "+path)
	}
	return ctx.Err()
}

// showDocument also tries an editor that has not announced that it can, as Helix
// does not, until that editor refuses or fails to answer.
func (s *server) showDocument(ctx context.Context, path string) bool {
	if !s.client.canShowDocument {
		if s.refusedDocument.Load() {
			return false
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	params := &protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true), External: new(filepath.Ext(path) == ".html")}
	var result protocol.ShowDocumentResult
	err := s.ask(ctx, protocol.MethodWindowShowDocument, params, &result)
	s.refusedDocument.Store(err != nil)
	return err == nil && result.Success
}
