package lsp

import (
	"maps"
	"path/filepath"
	"runtime"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ctx-lsp/ctx-lsp/lsp/internal/insight"
)

// A document is one version of a file that is open in the editor. It never changes.
type document struct {
	uri       string     // as the editor spells it
	workspace *workspace // nil while the file is outside the editor's folders
	path      string     // relative to the workspace's root
	version   int32
	text      mapper
	// original is the text that the user's changes are measured against.
	original mapper
	// edited means that text may differ from what the editor last loaded or saved.
	edited bool
}

func (d *document) buffer() insight.Buffer {
	return insight.Buffer{Path: d.path, Text: string(d.text)}
}

// documents are keyed by file name, because one file has many spellings as a
// URI. The map is replaced rather than changed, so a request can keep it.
type documents map[string]*document

// at returns the document at a URI if it is open and in a workspace, and otherwise nil.
func (open documents) at(u uri.URI) *document {
	if d := open[fileName(string(u))]; d != nil && d.workspace != nil {
		return d
	}
	return nil
}

// fileName is empty for a URI that names no file.
func fileName(text string) string {
	u, err := uri.Parse(text)
	if err != nil || !u.IsFile() {
		return ""
	}
	if runtime.GOOS == "windows" {
		return filepath.Clean(u.FsPath())
	}
	return filepath.Clean(u.Path())
}

// documentParams covers the four notifications. The protocol's own types would
// respell the URI, and read "range": null as an insertion at the start.
type documentParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int32  `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *protocol.Range `json:"range"`
		Text  string          `json:"text"`
	} `json:"contentChanges"`
}

func (s *server) didOpen(params *documentParams) {
	item := params.TextDocument
	name := fileName(item.URI)
	if name == "" {
		return
	}
	w, path := s.workspaceOf(name)
	text := mapper(item.Text)
	saved := w != nil && isSaved(name, text)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store(name, &document{uri: item.URI, workspace: w, path: path, version: item.Version, text: text, original: text})
	if saved {
		w.removeOverlay(path)
	} else {
		w.setOverlay(path, item.Text)
	}
}

func (s *server) didChange(params *documentParams) {
	s.update(params, func(d *document) {
		for _, change := range params.ContentChanges {
			if change.Range == nil {
				d.text = mapper(change.Text)
			} else {
				d.text = d.text.replace(*change.Range, change.Text)
			}
		}
		d.version, d.edited = params.TextDocument.Version, true
		d.workspace.setOverlay(d.path, string(d.text))
	})
}

func (s *server) didSave(params *documentParams) {
	s.update(params, func(d *document) {
		d.edited = false
		if d.workspace != nil {
			d.workspace.shared.Withdraw(d.path)
			d.workspace.invalidate(d.path)
			wake(d.workspace.saved)
		}
	})
	if s.scratch.holds(fileName(params.TextDocument.URI)) {
		s.background("reading drafts", s.readDrafts)
	}
}

func (s *server) didClose(params *documentParams) {
	name := fileName(params.TextDocument.URI)
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[name]; d != nil {
		s.store(name, nil)
		d.workspace.removeOverlay(d.path)
	}
}

// update replaces an open document with a changed copy.
func (s *server) update(params *documentParams, change func(*document)) {
	name := fileName(params.TextDocument.URI)
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[name]; d != nil {
		next := *d
		change(&next)
		s.store(name, &next)
	}
}

// store sets or, given nil, removes a document. The caller holds s.mu.
func (s *server) store(name string, d *document) {
	next := make(documents, len(s.documents)+1)
	maps.Copy(next, s.documents)
	if next[name] = d; d == nil {
		delete(next, name)
	}
	s.documents = next
}

func (s *server) openDocuments() documents {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.documents
}
