package unsaved

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
)

// delay gathers a burst of keystrokes into one write.
const delay = 50 * time.Millisecond

// A Publisher shares one project's buffers for as long as its process runs.
// Its methods return at once, and a failure to write only leaves a buffer unshared.
type Publisher struct {
	dir, root, owner string

	mu      sync.Mutex // guards the next three
	admits  func(path string) bool
	pending map[string]*string // nil withdraws
	closed  bool

	writing sync.Mutex // guards the rest; taken before mu
	lock    *flock.Flock
	saved   map[string]uint64 // for each shared buffer, the fingerprint of its file
}

// NewPublisher returns a publisher that shares nothing until [Publisher.Admit] is called.
func NewPublisher(cacheDir, root string) *Publisher {
	p := &Publisher{dir: folder(cacheDir), root: root, owner: rand.Text(), pending: map[string]*string{}, saved: map[string]uint64{}}
	p.lock = flock.New(filepath.Join(p.dir, p.owner+".lock"), flock.SetPermissions(0o600))
	return p
}

// Admit sets which files may be shared, and withdraws the others.
func (p *Publisher) Admit(admits func(path string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.admits = admits
	time.AfterFunc(delay, p.flush)
}

// Share reports a buffer that the user may have changed. Text that equals the file withdraws it.
func (p *Publisher) Share(path, text string) { p.queue(path, &text) }

// Withdraw reports that a buffer was saved or closed.
func (p *Publisher) Withdraw(path string) { p.queue(path, nil) }

func (p *Publisher) queue(path string, text *string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.pending) == 0 {
		time.AfterFunc(delay, p.flush)
	}
	p.pending[path] = text
}

// Close withdraws every buffer.
func (p *Publisher) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.flush()
}

func (p *Publisher) flush() {
	p.writing.Lock()
	defer p.writing.Unlock()
	p.mu.Lock()
	pending, admits, closed := maps.Clone(p.pending), p.admits, p.closed
	clear(p.pending)
	p.mu.Unlock()

	allowed := func(path string) bool { return !closed && admits != nil && admits(path) }
	for path, text := range pending {
		if text == nil || !allowed(path) || !p.write(path, *text) {
			p.remove(path)
		}
	}
	for path := range p.saved {
		if pending[path] == nil && !allowed(path) {
			p.remove(path)
		}
	}
	if len(p.saved) == 0 && p.lock.Locked() {
		_ = p.lock.Close()
		_ = os.Remove(p.lock.Path())
	}
}

func (p *Publisher) write(path, text string) (shared bool) {
	saved, ok := savedFingerprint(p.root, path)
	h := header{Path: path, Saved: saved, Text: fingerprint(text)}
	if !ok || len(text) > maxSize || h.Text == saved || !p.own() {
		return false
	}
	if base, known := p.saved[path]; known {
		h.Saved = base
	}
	p.saved[path] = h.Saved
	line, err := json.Marshal(h)
	return err == nil && atomicfile.Write(p.fileOf(path), append(append(line, '\n'), text...)) == nil
}

// own takes the lock, which must be held before the first buffer appears.
func (p *Publisher) own() bool {
	if p.lock.Locked() {
		return true
	}
	liveFiles(p.dir)
	return os.MkdirAll(p.dir, 0o700) == nil && p.lock.Lock() == nil
}

func (p *Publisher) remove(path string) {
	if _, shared := p.saved[path]; shared {
		delete(p.saved, path)
		_ = os.Remove(p.fileOf(path))
	}
}

func (p *Publisher) fileOf(path string) string {
	return filepath.Join(p.dir, p.owner+"."+nameOf(p.root)+"."+nameOf(path))
}
