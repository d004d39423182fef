package clitest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// The toolchain needs the real home folder for its caches, and tests change both of these.
var (
	startEnv    = os.Environ()
	startDir, _ = os.Getwd()
)

// ModuleRoot is the folder that holds ctx-lsp's go.mod.
func ModuleRoot() string {
	dir := startDir
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Binary returns the path of ctx-lsp, built from the current source.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build keeps the binary in one place, so that the tests of all packages share one link step.
var build = sync.OnceValues(func() (string, error) {
	root := ModuleRoot()
	dir := filepath.Join(root, ".tools", "test")
	race := hasRaceDetector()
	if race {
		dir += "-race"
	}
	if err := errors.Join(os.MkdirAll(dir, 0o755), dependOnSource(root)); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	path := filepath.Join(dir, "ctx-lsp")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-race="+strconv.FormatBool(race), "-o", path, "./cmd/ctx-lsp")
	cmd.Dir, cmd.Env = root, startEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build ctx-lsp: %w\n%s", err, out)
	}
	return path, nil
})

// hasRaceDetector reports whether this is `go test -race`, which then covers the binary too.
func hasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// dependOnSource lists the source folders, which makes `go test` drop a cached
// result when a file in one of them changes.
func dependOnSource(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		return err
	})
}

// Need returns the path of a program. Without it the test is skipped, or fails in CI.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on PATH")
	}
	return path
}

// Missing skips a test for want of something that .ci/run installs. In CI it fails the test.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s, and CI skips nothing", reason)
	}
	t.Skipf("skipped: %s (.ci/run installs it)", reason)
}
