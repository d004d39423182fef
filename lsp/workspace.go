package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/project"
	"github.com/ctx-lsp/ctx-lsp/internal/unsaved"
)

// A workspace is one project that the editor works on. Its engine is replaced
// when a settings file changes.
type workspace struct {
	server   *server
	root     string
	hasGit   bool
	ctx      context.Context // ends when the workspace closes
	cancel   context.CancelFunc
	due      chan struct{} // asks for a review
	saved    chan struct{} // says that a file was saved
	progress progress
	gaveUp   atomic.Bool // a request went unanswered for want of the map, so lenses may be missing
	shared   *unsaved.Publisher

	mu       sync.Mutex // guards the fields below; taken after the server's
	current  *loaded    // nil until the settings are right
	loadErr  error
	stamp    string // of the settings files when they were last read
	overlays map[string]string
}

// loaded is an engine and the requests that are using it.
type loaded struct {
	*engine.Engine
	codeMap *analysis.Map // nil in a folder that cannot be mapped, such as the home folder
	users   sync.WaitGroup
}

func newWorkspace(s *server, root string) *workspace {
	w := &workspace{server: s, root: root, due: make(chan struct{}, 1), saved: make(chan struct{}, 1), overlays: map[string]string{}}
	w.ctx, w.cancel = context.WithCancel(s.ctx)
	w.progress.server = s
	w.shared = unsaved.NewPublisher(s.dirs.Cache, root)
	if p, err := project.Find(root); err == nil {
		w.hasGit = p.GitDir != ""
	}
	w.load()
	return w
}

func (w *workspace) start() {
	w.server.background("following a project", w.follow)
	w.server.background("following saves", w.followSaves)
	wake(w.server.meterDue)
}

// load opens a new engine and returns the one it replaces. If the settings are
// wrong, the last good ones stay in force.
func (w *workspace) load() (replaced *loaded) {
	stamp := config.Stamp(w.server.dirs, w.root)
	e, err := engine.Open(w.root,
		engine.WithOwnBuffers(),
		engine.WithIndexProgress(w.progress.report),
		engine.WithAlerts(w.server.alertChannel()),
		engine.WithWarnings(func(message string) { w.server.logf("%s", message) }),
	)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stamp, w.loadErr = stamp, err; err != nil || w.ctx.Err() != nil {
		return nil
	}
	replaced, w.current = w.current, &loaded{Engine: e}
	w.shared.Admit(func(path string) bool {
		m, err := e.Map()
		return err == nil && e.Settings().Agents.ShareUnsaved && m.Admits(path)
	})
	if w.current.codeMap, err = e.Map(); err != nil {
		w.server.logf("%v", err)
		return replaced
	}
	for path, text := range w.overlays {
		w.current.codeMap.SetOverlay(path, text)
	}
	return replaced
}

func (w *workspace) settingsChanged() bool {
	stamp := config.Stamp(w.server.dirs, w.root)
	w.mu.Lock()
	defer w.mu.Unlock()
	return stamp != w.stamp
}

func (w *workspace) reportSettings() {
	w.mu.Lock()
	err := w.loadErr
	w.mu.Unlock()
	if err != nil {
		w.server.showMessage(protocol.MessageTypeError, err.Error())
	}
}

// acquire returns the engine, which stays open until its release.
func (w *workspace) acquire() (*loaded, error) {
	if w == nil {
		return nil, errors.New("open a folder or a file of a project first")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.current != nil:
		w.current.users.Add(1)
		return w.current, nil
	case w.loadErr != nil:
		return nil, w.loadErr
	default:
		return nil, errors.New("the project has been closed")
	}
}

func (l *loaded) release() { l.users.Done() }

func (w *workspace) close() {
	w.cancel()
	w.shared.Close()
	w.mu.Lock()
	last := w.current
	w.current = nil
	w.mu.Unlock()
	w.retire(last)
}

func (w *workspace) retire(l *loaded) {
	if l == nil {
		return
	}
	l.users.Wait()
	if err := l.Close(); err != nil {
		w.server.logf("%v", err)
	}
}

func (w *workspace) setOverlay(path, text string) {
	text = strings.TrimPrefix(text, "\ufeff")
	w.change(func(m *analysis.Map) { m.SetOverlay(path, text) }, func() {
		w.overlays[path] = text
		w.shared.Share(path, text)
	})
}

func (w *workspace) removeOverlay(path string) {
	w.change(func(m *analysis.Map) { m.RemoveOverlay(path) }, func() {
		delete(w.overlays, path)
		w.shared.Withdraw(path)
	})
}

func (w *workspace) invalidate(path string) {
	w.change(func(m *analysis.Map) { m.Invalidate(path) }, func() {})
}

// change queues a change for the map, and records it for the map that may
// replace it. A nil workspace, that of a file outside every folder, ignores it.
func (w *workspace) change(queue func(*analysis.Map), record func()) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	record()
	if w.current != nil && w.current.codeMap != nil {
		queue(w.current.codeMap)
	}
	wake(w.due)
}

func (w *workspace) overlaidPaths() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.overlays))
}
