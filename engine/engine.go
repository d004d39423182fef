// Package engine joins the code map, memory and the meter for one project.
//
// Each operation is a method with one request type and one result type, which
// every front end shares; [Operations] lists them.
//
// A method whose signature names a type of an internal package serves one of
// ctx-lsp's own front ends, and may change in any release.
package engine

import (
	"errors"
	"slices"
	"sync"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/project"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// Engine serves one project. It is safe for concurrent use.
type Engine struct {
	project  project.Project
	config   *config.Config
	dirs     config.Dirs
	overlook func(error)
	warn     func(message string)

	extensions extensions

	// Each part opens on first use, so that a command pays only for what it needs.
	identity func() project.Identity

	// The code map.
	codeMap  lazy[*analysis.Map]
	progress func(done, total int)

	// Memory.
	bank      lazy[*memory.Bank]
	guestBank lazy[*memory.Bank]
	store     lazy[memoryStore]

	// The meter.
	metering metering
	label    func() string // the project's name in the ledger

	// Agents.
	buffers editorBuffers
	uses    lazy[*db.File]

	mu      sync.Mutex // guards closers
	closers []func() error
}

// Option adjusts [Open].
type Option func(*Engine)

// WithDirs replaces the user's directories for settings, data and caches.
func WithDirs(configDir, dataDir, cacheDir string) Option {
	return func(e *Engine) { e.dirs = config.Dirs{Config: configDir, Data: dataDir, Cache: cacheDir} }
}

// WithWarnings receives what a person should hear of although no operation
// failed. It may be called from any goroutine.
func WithWarnings(warn func(message string)) Option {
	return func(e *Engine) { e.warn = warn }
}

// WithLenientProject makes [Open] report a fault in the settings and go on with the
// user's alone, if those are right. A repository then cannot turn the user's budgets off.
func WithLenientProject(report func(error)) Option {
	return func(e *Engine) { e.overlook = report }
}

// Open finds the project around dir and reads its settings. It writes nothing
// and starts nothing.
func Open(dir string, options ...Option) (*Engine, error) {
	e := &Engine{warn: func(string) {}}
	for _, option := range options {
		option(e)
	}
	var err error
	if e.dirs == (config.Dirs{}) {
		if e.dirs, err = config.UserDirs(); err != nil {
			return nil, err
		}
	}
	if e.project, err = project.Find(dir); err != nil {
		return nil, err
	}
	if e.config, err = config.Load(e.dirs, e.project.Root); err != nil && e.overlook != nil {
		e.overlook(err)
		e.config, err = config.LoadUser(e.dirs)
	}
	if err != nil {
		return nil, err
	}
	e.identity = sync.OnceValue(e.project.Identity)
	e.label = sync.OnceValue(func() string { return projectLabel(e.Root()) })
	return e, nil
}

// Root is the project's folder: absolute, and free of symbolic links.
func (e *Engine) Root() string { return e.project.Root }

// Settings are those that were read at [Open]. They must not be changed.
func (e *Engine) Settings() *config.Config { return e.config }

// Rel turns a path that is absolute, or relative to the working directory, into
// the form that requests and results use: relative to the root, with slashes.
func (e *Engine) Rel(path string) (string, error) { return e.project.Rel(path) }

// Close releases the parts that were opened, the latest first. Call it once no
// operation is running.
func (e *Engine) Close() error {
	e.mu.Lock()
	closers := e.closers
	e.closers = nil
	e.mu.Unlock()

	var err error
	for _, closePart := range slices.Backward(closers) {
		err = errors.Join(err, closePart())
	}
	return err
}

// onClose has [Engine.Close] call closePart.
func (e *Engine) onClose(closePart func() error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closers = append(e.closers, closePart)
}

// lazy holds a part that opens on first use. Unlike [sync.OnceValues] it tries
// again after a failure, so that a server outlives a busy or missing database.
type lazy[T any] struct {
	mu     sync.Mutex
	opened bool
	value  T
}

func (l *lazy[T]) get(open func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.opened {
		value, err := open()
		if err != nil {
			return value, err
		}
		l.value, l.opened = value, true
	}
	return l.value, nil
}
