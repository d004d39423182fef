package hook

import (
	"os"
	"path/filepath"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
)

// A Trace is what an agent's hooks leave behind. They fail open, so nothing else shows that they run, or fail.
type Trace struct {
	Ran, Failed time.Time // zero for never
	Failure     string
}

func (a Agent) tracePath(cacheDir, kind string) string {
	return filepath.Join(cacheDir, "hooks", a.Name+"."+kind)
}

// Record notes that a hook ran, and how it failed if it did.
func (a Agent) Record(cacheDir string, failure error) {
	if now := time.Now(); os.Chtimes(a.tracePath(cacheDir, "ran"), now, now) != nil {
		_ = atomicfile.Write(a.tracePath(cacheDir, "ran"), nil)
	}
	if failure != nil {
		_ = atomicfile.Write(a.tracePath(cacheDir, "failed"), []byte(secrets.Redact(failure.Error())))
	}
}

// Trace returns what [Agent.Record] has noted.
func (a Agent) Trace(cacheDir string) (trace Trace) {
	if info, err := os.Stat(a.tracePath(cacheDir, "ran")); err == nil {
		trace.Ran = info.ModTime()
	}
	if info, err := os.Stat(a.tracePath(cacheDir, "failed")); err == nil {
		text, _ := os.ReadFile(a.tracePath(cacheDir, "failed"))
		trace.Failed, trace.Failure = info.ModTime(), string(text)
	}
	return trace
}
