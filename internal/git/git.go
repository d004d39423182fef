// Package git runs git so that a repository's own settings start no program and
// open no connection. Nothing else in ctx-lsp starts git.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// patience ends a git that waits forever, as it does when a file that it reads is a named pipe.
var patience = time.Minute

// Run runs a read-only git command in the work tree whose top is root, and
// returns its output. Pass a revision that a user typed through [Resolve] first.
func Run(ctx context.Context, root, command string, args ...string) ([]byte, error) {
	overrides := inert()
	var flags []string
	switch command {
	case "cat-file", "ls-tree", "merge-base", "rev-list", "rev-parse":
		return run(ctx, root, overrides, command, args...)
	case "diff", "log", "show":
		// A submodule has settings of its own, so git must not look inside one.
		flags = []string{"--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=all", "--src-prefix=a/", "--dst-prefix=b/"}
	case "status":
		flags = []string{"--ignore-submodules=all"}
	case "ls-files":
	default:
		return nil, fmt.Errorf("git %s is not known to be safe in an untrusted repository", command)
	}
	filters, err := withoutFilters(ctx, root)
	if err != nil {
		return nil, err
	}
	return run(ctx, root, append(overrides, filters...), command, append(flags, args...)...)
}

// Resolve returns the commit that revision names. The revision is never read as an option.
func Resolve(ctx context.Context, root, revision string) (string, error) {
	out, err := Run(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if foundNothing(err) {
		return "", fmt.Errorf("%q names no commit in %s", revision, root)
	}
	return strings.TrimSpace(string(out)), err
}

type override struct{ key, value string }

// inert switches off the settings that start programs.
func inert() []override {
	return []override{
		{"core.fsmonitor", "false"},
		{"core.hooksPath", os.DevNull},
		{"core.quotePath", "false"},
		{"log.showSignature", "false"},
		{"gpg.program", os.DevNull},
		{"gpg.ssh.program", os.DevNull},
		{"gpg.x509.program", os.DevNull},
	}
}

// withoutFilters blanks each filter by name, since git has no switch for them all.
func withoutFilters(ctx context.Context, root string) ([]override, error) {
	out, err := run(ctx, root, nil, "config", "--null", "--name-only", "--get-regexp", `^filter\.`)
	if err != nil && !foundNothing(err) {
		return nil, err
	}
	var overrides []override
	for key := range strings.SplitSeq(string(out), "\x00") {
		if key != "" {
			overrides = append(overrides, override{key, ""})
		}
	}
	return overrides, nil
}

func foundNothing(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func run(ctx context.Context, root string, overrides []override, command string, args ...string) ([]byte, error) {
	return runInput(ctx, root, overrides, "", command, args...)
}

func runInput(ctx context.Context, root string, overrides []override, input, command string, args ...string) ([]byte, error) {
	// --work-tree beats core.worktree, which could point outside the project.
	global := []string{"--no-pager", "--work-tree=.", command}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(limited, "git", append(global, args...)...)
	cmd.Dir = root
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	cmd.Env = environment(overrides)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf("git %s gave no answer in %v; see whether `git status` works in %s", command, patience, root)
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("this needs git: %w", err)
	case err != nil:
		cause, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return nil, fmt.Errorf("git %s: %s (%w)", command, cause, err)
	}
	return out, nil
}

// environment drops inherited GIT_ variables, which inside a git hook name another repository.
func environment(overrides []override) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		locatesUserConfig := slices.Contains([]string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}, name)
		return strings.HasPrefix(name, "GIT_") && !locatesUserConfig
	})
	env = append(env,
		"GIT_ALLOW_PROTOCOL=", // a partial clone would fetch missing objects
		"GIT_NO_LAZY_FETCH=1",
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(overrides)),
	)
	// Unlike -c, these variables can carry a key that contains "=".
	for i, o := range overrides {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, o.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, o.value))
	}
	return env
}
