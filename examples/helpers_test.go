package examples_test

import (
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

// TestMain gives the examples a home folder of their own, which holds all that they write.
func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "examples"))
	defer os.RemoveAll(home)
	path := os.Getenv("PATH")
	os.Clearenv()
	for name, value := range map[string]string{"PATH": path, "HOME": home, "USERPROFILE": home} {
		check(os.Setenv(name, value))
	}
	m.Run()
}

// newFolder returns a folder that holds the files.
func newFolder(files map[string]string) string {
	folder := must(os.MkdirTemp(os.Getenv("HOME"), "folder"))
	for name, text := range files {
		path := filepath.Join(folder, name)
		check(os.MkdirAll(filepath.Dir(path), 0o755))
		check(os.WriteFile(path, []byte(text), 0o644))
	}
	return folder
}

// openEngine is [engine.Open] on a new project, for a new user.
func openEngine(files map[string]string, options ...engine.Option) *engine.Engine {
	newUser := engine.WithDirs(newFolder(nil), newFolder(nil), newFolder(nil))
	return must(engine.Open(newFolder(files), append(options, newUser)...))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
