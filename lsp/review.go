package lsp

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

const (
	// reviewDelay lets a burst of keystrokes or file events end before the work it causes.
	reviewDelay = 250 * time.Millisecond
	// idleReview picks up what other processes have done, such as a new memory.
	idleReview = 30 * time.Second
)

// follow does a workspace's background work, one review at a time, until it closes.
func (w *workspace) follow(context.Context) {
	r := &reviewer{workspace: w}
	defer r.publish(nil)
	w.reportSettings()
	for {
		w.server.guard("a review", func(context.Context) { r.review(w.ctx) })
		if !debounce(w.ctx, w.due, reviewDelay, time.After(idleReview)) {
			return
		}
	}
}

// A reviewer brings the map up to date, and with it what the editor shows.
type reviewer struct {
	*workspace
	lenses    map[string]string                // their titles, by URI
	published map[string][]protocol.Diagnostic // by URI
	lastErr   string
}

func (r *reviewer) review(ctx context.Context) {
	if r.settingsChanged() {
		replaced := r.load()
		r.server.background("closing old settings", func(context.Context) { r.retire(replaced) })
		r.reportSettings()
		wake(r.server.meterDue)
	}
	e, err := r.acquire()
	if err != nil {
		return
	}
	defer e.release()
	// A folder that may be no project at all is not indexed until a file in it is opened.
	if e.codeMap == nil || !r.hasGit && !r.hasOpenDocument() {
		r.publish(nil)
		return
	}

	r.dropSavedOverlays()
	r.progress.during(ctx, "Indexing "+filepath.Base(r.root), func() { err = r.server.insights(e.Engine).Refresh(ctx) })
	if err == nil {
		err = r.updateEditor(ctx, e.Engine)
	}
	if err != nil && ctx.Err() == nil && err.Error() != r.lastErr {
		r.lastErr = err.Error()
		r.server.logf("%s: %v", r.root, err)
	}
}

func (r *reviewer) hasOpenDocument() bool {
	for _, d := range r.server.openDocuments() {
		if d.workspace == r.workspace {
			return true
		}
	}
	return false
}

// dropSavedOverlays lets the map follow the disk for a document that equals it.
// Otherwise a buffer that nobody is editing would hide a checkout or an agent's edit.
func (r *reviewer) dropSavedOverlays() {
	s, overlaid := r.server, r.overlaidPaths()
	for name, d := range s.openDocuments() {
		if d.workspace != r.workspace || !slices.Contains(overlaid, d.path) || !isSaved(name, d.text) {
			continue
		}
		s.mu.Lock()
		if s.documents[name] == d {
			r.removeOverlay(d.path)
			if d.edited {
				// The editor reloaded the file, so the difference is not the user's change.
				reloaded := *d
				reloaded.original, reloaded.edited = d.text, false
				s.store(name, &reloaded)
			}
		}
		s.mu.Unlock()
	}
}

func isSaved(name string, text mapper) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 2*int64(len(text))+3 {
		return false
	}
	saved, err := os.ReadFile(name)
	return err == nil && textfile.Decode(saved) == textfile.Decode([]byte(text))
}

// updateEditor publishes diagnostics, and has the editor ask for lenses again if they have changed.
func (r *reviewer) updateEditor(ctx context.Context, e *engine.Engine) error {
	s := r.server
	diagnostics, titles := map[string][]protocol.Diagnostic{}, map[string]string{}
	for name, d := range s.openDocuments() {
		if d.workspace != r.workspace {
			continue
		}
		found, err := s.diagnosticsOf(ctx, e, d)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			diagnostics[d.uri] = found
		}
		if s.client.canRefreshLenses {
			lenses, err := s.lensesOf(ctx, e, d)
			if err != nil {
				return err
			}
			for _, lens := range lenses {
				titles[d.uri] += lens.Command.Title + "\n"
			}
		}
		if s.openDocuments()[name] != d {
			return nil // it was edited meanwhile, so another review is due
		}
	}
	r.publish(diagnostics)
	if r.gaveUp.Swap(false) && len(titles) > 0 || !maps.Equal(titles, r.lenses) {
		r.lenses = titles
		s.background("refreshing lenses", func(ctx context.Context) {
			_ = s.ask(ctx, protocol.MethodWorkspaceCodeLensRefresh, nil, nil) // old lenses do no harm
		})
	}
	return nil
}
