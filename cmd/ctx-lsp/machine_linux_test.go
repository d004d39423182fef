package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/sqlite"
)

// isolated reports whether the test has mounts of its own and no network.
// If it has not, isolated runs it again in a process that has.
func isolated(t *testing.T) bool {
	const marker = "CTX_LSP_TEST_ISOLATED"
	if os.Getenv(marker) != "" {
		return true
	}
	t.Parallel()
	clitest.Binary(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		clitest.Missing(t, "user namespaces are not allowed: "+err.Error())
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	clitest.Contains(t, string(out), "--- PASS: "+t.Name())
	return false
}

func TestAFullOrReadOnlyDiskLosesNothing(t *testing.T) {
	if !isolated(t) {
		return
	}
	p := clitest.New(t, shop)
	check(t, syscall.Mount("tmpfs", p.Home, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { check(t, syscall.Unmount(p.Home, 0)) })
	p.OK("remember", "--about", "rate", "The rate includes tax.")
	p.OK("budget", "set", "daily", "2M")
	p.Write(transcript, reply(1))
	p.OK("usage")
	p.Write(transcript, reply(1)+reply(2))

	if err := os.WriteFile(p.Path("~/filler"), make([]byte, 1<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	wantFailure(t, p.Run("remember", "Refunds take a week."), "is full", "free some space")
	wantReadable(t, p, "is full")
	wantFailure(t, p.Run("budget", "set", "daily", "3M"), "no space left")
	wantFailure(t, p.Run("index"), "no space left", "XDG_CACHE_HOME")
	check(t, os.Remove(p.Path("~/filler")))
	wantMemories(t, memories(p), "The rate includes tax.")

	check(t, syscall.Mount("", p.Home, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	wantFailure(t, p.Run("remember", "Refunds take a week."), "cannot write", "writable")
	wantReadable(t, p, "cannot write")
	p.Write("tax.py", "")
	clitest.Contains(t, p.OK("memory", "list", "--review"), `"rate" was deleted`)

	check(t, syscall.Mount("", p.Home, "", syscall.MS_REMOUNT, ""))
	wantMemories(t, memories(p), "The rate includes tax.")
	clitest.Contains(t, p.OK("budget"), "of 2M")
	if got := usage(t, p).Requests; got != 2 {
		t.Errorf("counted %d requests, want 2", got)
	}
}

// wantReadable requires all that was stored, and a word on why the newest request is not.
func wantReadable(t *testing.T, p *clitest.Project, cause string) {
	t.Helper()
	clitest.Contains(t, p.OK("context", "rate"), "def rate():", "The rate includes tax.")
	clitest.Contains(t, p.OK("recall", "rate"), "The rate includes tax.")
	wantMemories(t, memories(p), "The rate includes tax.")
	clitest.Contains(t, p.OK("usage"), "the newest usage is missing", cause)
	clitest.Contains(t, p.OK("statusline"), "newest usage missing")
	if got := usage(t, p).Requests; got != 1 {
		t.Errorf("counted %d requests, want 1", got)
	}
}

func TestAServerOutlastsAFullDisk(t *testing.T) {
	if !isolated(t) {
		return
	}
	dir, ctx := t.TempDir(), t.Context()
	open := func(path string) *memory.Bank {
		store, err := sqlite.Open(ctx, path)
		check(t, err)
		t.Cleanup(func() { store.Close() })
		return memory.New(store, memory.Options{})
	}
	write := func(bank *memory.Bank, text string) error {
		_, err := bank.Write(ctx, memory.Person, memory.Entry{Text: text})
		return err
	}
	wantCount := func(bank *memory.Bank, want int) {
		t.Helper()
		if all, err := bank.List(ctx); len(all) != want || err != nil {
			t.Errorf("listed %d memories, want %d: %v", len(all), want, err)
		}
	}
	check(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { check(t, syscall.Unmount(dir, 0)) })
	// The copy is as a killed process leaves it: the memory is only in the log.
	original, filler := filepath.Join(t.TempDir(), "db"), filepath.Join(dir, "filler")
	check(t, write(open(original), "The rate includes tax."))
	for _, name := range []string{"db", "db-wal"} {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(original), name))
		check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o600)))
	}
	if err := os.WriteFile(filler, make([]byte, 1<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	banks := map[*memory.Bank]int{open(filepath.Join(dir, "db")): 1, open(filepath.Join(dir, "new")): 0}
	for bank, count := range banks {
		wantCount(bank, count)
		clitest.Contains(t, fmt.Sprint(write(bank, "Refunds take a week.")), "is full")
	}
	check(t, os.Remove(filler))
	for bank, count := range banks {
		check(t, write(bank, "Refunds take a week."))
		wantCount(bank, count+1)
	}
}

func TestDefaultFeaturesNeedNoNetwork(t *testing.T) {
	if !isolated(t) {
		return
	}
	p := clitest.New(t, shop)
	p.Commit()
	p.Write("tax.py", "def rate():\n    return 21\n")
	p.Write(transcript, reply(1))
	p.OK("remember", "We chose SQLite over Postgres.")
	clitest.Contains(t, p.OK("recall", "数据库"), "SQLite")
	clitest.Contains(t, p.OK("context", "--diff"), "return 21")
	clitest.Contains(t, p.OK("impact", "--diff"), "total  cart.py")
	clitest.Contains(t, p.OK("map"), "def rate()")
	clitest.Contains(t, p.RunInput("hello world", "tokens", "--encoding", "cl100k_base").Stdout, "2\t")
	clitest.Contains(t, p.RunInput(`{"messages": [{"role": "user", "content": "hello"}]}`, "compress").Stdout, "hello")
	if got := usage(t, p).Cost; got != 0.0045 {
		t.Errorf("the request cost $%v, want $0.0045", got)
	}
}

func TestARepositoryCannotNameAnEndlessFile(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	p.Git("config", "core.excludesFile", "/proc/self/pagemap")
	out, err := p.Program("sh", "-c", `ulimit -d 1000000; exec "$0" find rate`, clitest.Binary(t)).CombinedOutput()
	check(t, err)
	clitest.Contains(t, string(out), "tax.py:1")
}
