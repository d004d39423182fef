// Package clitest runs the real ctx-lsp binary in a temporary project, with a
// temporary home folder and a clean environment.
package clitest

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// Project is a temporary project and the user who works on it.
type Project struct {
	Root string
	Home string
	// Env is the whole environment of the commands that run. Tests may append to it.
	Env []string

	t testing.TB
}

// New makes a project from a txtar archive. A name that starts with "~/" is a
// file in the home folder, such as ~/.config/ctx-lsp/config.yaml.
func New(t testing.TB, archive string) *Project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &Project{Root: filepath.Join(base, "project"), Home: filepath.Join(base, "home"), t: t}
	p.check(errors.Join(os.Mkdir(p.Root, 0o755), os.Mkdir(p.Home, 0o755)))
	p.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"HOME=" + p.Home,
		"USERPROFILE=" + p.Home,
		"XDG_CONFIG_HOME=" + p.Path("~/.config"),
		"XDG_DATA_HOME=" + p.Path("~/.local/share"),
		"XDG_CACHE_HOME=" + p.Path("~/.cache"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"TMPDIR=" + os.TempDir(),
		"TZ=UTC",
		"USER=dev",
	}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		p.Write(file.Name, string(file.Data))
	}
	return p
}

// Isolate gives the test's own process the project's environment and nothing
// else, for a test that opens the engine itself. Such a test cannot be parallel.
func (p *Project) Isolate() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" && name != "CI" {
			p.t.Setenv(name, "") // restores the value afterwards
			p.check(os.Unsetenv(name))
		}
	}
	for _, entry := range p.Env {
		name, value, _ := strings.Cut(entry, "=")
		p.t.Setenv(name, value)
	}
}

// Path makes a name absolute, in the project or, after "~/", in the home folder.
func (p *Project) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(p.Home, filepath.FromSlash(rest))
	}
	return filepath.Join(p.Root, filepath.FromSlash(name))
}

// Write creates or replaces a file, and the folders above it.
func (p *Project) Write(name, text string) {
	p.t.Helper()
	p.check(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	p.check(os.WriteFile(p.Path(name), []byte(text), 0o644))
}

// Read returns a file's text.
func (p *Project) Read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(p.Path(name))
	p.check(err)
	return string(text)
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Command prepares ctx-lsp to run in the project's root.
func (p *Project) Command(args ...string) *exec.Cmd {
	p.t.Helper()
	return p.Program(Binary(p.t), args...)
}

// Program prepares any program to run in the project's root. It is killed when the test ends.
func (p *Project) Program(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir, cmd.Env = p.Root, p.Env
	return cmd
}

// Run runs ctx-lsp, whatever its exit status.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	return p.RunInput("", args...)
}

// RunInput is Run with text on standard input.
func (p *Project) RunInput(input string, args ...string) Result {
	p.t.Helper()
	cmd := p.Command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.check(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// OK runs ctx-lsp, requires that it succeeds, and returns its output.
func (p *Project) OK(args ...string) string {
	p.t.Helper()
	r := p.Run(args...)
	if r.Status != 0 {
		p.t.Fatalf("ctx-lsp %q: exit status %d\n%s%s", args, r.Status, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

// JSON is OK with --json, and decodes the output into result.
func (p *Project) JSON(result any, args ...string) {
	p.t.Helper()
	out := p.OK(append(args[:len(args):len(args)], "--json")...)
	if err := json.Unmarshal([]byte(out), result); err != nil {
		p.t.Fatalf("ctx-lsp %q: %v\n%s", args, err, out)
	}
}

// Git runs git in the project's root, requires that it succeeds, and returns its output.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	settings := []string{"-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "init.defaultBranch=main"}
	out, err := p.Program(Need(p.t, "git"), append(settings, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// Commit commits every file, making the project a repository if it is none.
func (p *Project) Commit() {
	p.t.Helper()
	p.Git("init", "--quiet")
	p.Git("add", "--all")
	p.Git("commit", "--quiet", "--allow-empty", "--message", "Save")
}

// Contains fails the test unless text holds every one of wants.
func Contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("missing %q in:\n%s", want, text)
		}
	}
}

func (p *Project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}
