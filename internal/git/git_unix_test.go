//go:build unix

package git

import (
	"syscall"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func TestAGitThatWaitsForeverIsEnded(t *testing.T) {
	p := clitest.New(t, "")
	p.Commit()
	p.Git("config", "include.path", "pipe")
	if err := syscall.Mkfifo(p.Path(".git/pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	p.Isolate()
	defer func(before time.Duration) { patience = before }(patience)
	patience = 100 * time.Millisecond
	_, err := Resolve(t.Context(), p.Root, "HEAD")
	if err == nil {
		t.Fatal("git read the pipe")
	}
	clitest.Contains(t, err.Error(), "gave no answer")
}
