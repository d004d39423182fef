// Package unsaved shares an editor's unsaved buffers with other processes.
//
// Each buffer is a private file, named OWNER.PROJECT.PATH. Its owner holds a
// lock on OWNER.lock, which the system releases however the owner ends, so
// whoever next finds that lock free deletes the owner's files.
package unsaved

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// maxSize is the size in bytes of the largest buffer that is shared.
const maxSize = 4 << 20

// A Buffer is text in an editor that differs from its file.
type Buffer struct {
	Path string // relative to the project's root, with slashes
	Text string
	// Conflicts means that the file has changed since the editor's text departed from it.
	Conflicts bool
}

// header is the first line of a buffer's file. The text follows it.
type header struct {
	Path string `json:"path"`
	// Saved is the fingerprint of the file that the edits started from, and Text that of the buffer.
	Saved uint64 `json:"saved"`
	Text  uint64 `json:"text"`
}

func folder(cacheDir string) string { return filepath.Join(cacheDir, "unsaved-v1") }

func nameOf(text string) string { return fmt.Sprintf("%016x", xxh3.HashString(text)) }

// Read returns the unsaved buffers of the project at root, in the order of their paths.
func Read(cacheDir, root string) (buffers []Buffer) {
	dir, project := folder(cacheDir), nameOf(root)
	for _, name := range liveFiles(dir) {
		if parts := strings.Split(name, "."); len(parts) != 3 || parts[1] != project {
			continue
		}
		if buffer, ok := readBuffer(filepath.Join(dir, name), root); ok {
			buffers = append(buffers, buffer)
		}
	}
	slices.SortStableFunc(buffers, func(a, b Buffer) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(buffers, func(a, b Buffer) bool { return a.Path == b.Path })
}

// liveFiles lists the buffers whose owners are running, and deletes the others.
func liveFiles(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // Mostly there is no such folder.
	alive := map[string]bool{}
	for _, entry := range entries {
		owner, rest, _ := strings.Cut(entry.Name(), ".")
		if owner == "" || rest == "lock" {
			continue
		}
		if _, known := alive[owner]; !known {
			alive[owner] = isRunning(filepath.Join(dir, owner+".lock"))
		}
		if alive[owner] {
			names = append(names, entry.Name())
		} else {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
			_ = os.Remove(filepath.Join(dir, owner+".lock"))
		}
	}
	return names
}

// isRunning asks for a shared lock, so that readers do not mistake each other for the owner.
func isRunning(lockPath string) bool {
	lock := flock.New(lockPath, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func readBuffer(name, root string) (Buffer, bool) {
	data, err := os.ReadFile(name)
	line, text, _ := bytes.Cut(data, []byte("\n"))
	var h header
	if err != nil || json.Unmarshal(line, &h) != nil || fingerprint(string(text)) != h.Text {
		return Buffer{}, false
	}
	saved, ok := savedFingerprint(root, h.Path)
	return Buffer{Path: h.Path, Text: string(text), Conflicts: saved != h.Saved}, ok && saved != h.Text
}

// savedFingerprint takes a missing file for an empty one. It fails for a file
// whose text cannot be compared with an editor's.
func savedFingerprint(root, path string) (uint64, bool) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return 0, false
	}
	defer dir.Close()
	info, err := dir.Stat(filepath.FromSlash(path))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return fingerprint(""), errors.Is(err, fs.ErrNotExist)
	}
	data, err := dir.ReadFile(filepath.FromSlash(path))
	text := textfile.Decode(data)
	return fingerprint(text), err == nil && utf8.ValidString(text)
}

// fingerprint ignores line ends, which editors change on loading and saving.
func fingerprint(text string) uint64 {
	return xxh3.HashString(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
}
