package engine

import (
	"slices"
	"sync"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/unsaved"
)

// editorBuffers are the unsaved buffers that editors in other processes share.
type editorBuffers struct {
	ignored bool

	mu       sync.Mutex // guards overlays
	overlays map[string]string
}

// WithOwnBuffers is for an editor, which gives its buffers to the map itself.
// Other engines see those that editors share.
func WithOwnBuffers() Option {
	return func(e *Engine) { e.buffers.ignored = true }
}

func (e *Engine) unsavedBuffers() []unsaved.Buffer {
	if e.buffers.ignored || !e.config.Agents.ShareUnsaved {
		return nil
	}
	return unsaved.Read(e.dirs.Cache, e.Root())
}

// followEditors overlays the map with the shared buffers. Where the file has
// changed too, it wins: an agent must see what it has written.
func (e *Engine) followEditors(m *analysis.Map) {
	e.buffers.mu.Lock()
	defer e.buffers.mu.Unlock()
	earlier, current := e.buffers.overlays, map[string]string{}
	for _, buffer := range e.unsavedBuffers() {
		if buffer.Conflicts {
			continue
		}
		current[buffer.Path] = buffer.Text
		if text, known := earlier[buffer.Path]; !known || text != buffer.Text {
			m.SetOverlay(buffer.Path, buffer.Text)
		}
	}
	for path := range earlier {
		if _, kept := current[path]; !kept {
			m.RemoveOverlay(path)
		}
	}
	e.buffers.overlays = current
}

func unsavedAmong(snap *analysis.Snapshot, reached []analysis.Reached) (paths []string) {
	for file := range snap.Files() {
		if file.Unsaved && slices.ContainsFunc(reached, func(r analysis.Reached) bool { return r.Path == file.Path }) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
