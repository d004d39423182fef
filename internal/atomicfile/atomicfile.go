// Package atomicfile writes files so that a reader, or whoever comes after a
// killed writer, finds either the old text or the new.
package atomicfile

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
)

// DraftPattern matches the files that a killed writer leaves behind.
const DraftPattern = ".ctx-lsp-*"

// Write replaces a file that can be spared with the parts of a text, and makes
// its folder if need be. Only the owner can read either.
func Write(path string, parts ...[]byte) error {
	return write(path, parts, func(*os.File) error { return nil }, os.Rename)
}

// WriteDurable is [Write] for a file that people keep: it waits for the disk,
// and leaves the file's permissions as they were.
func WriteDurable(path string, text []byte) error {
	return write(path, [][]byte{text}, func(file *os.File) (err error) {
		if info, statErr := os.Stat(path); statErr == nil {
			err = file.Chmod(info.Mode().Perm())
		}
		return errors.Join(err, file.Sync())
	}, os.Rename)
}

// Create makes a private file and waits for the disk. It fails with [os.ErrExist] rather than replace one.
func Create(path string, text []byte) error {
	return write(path, [][]byte{text}, (*os.File).Sync, func(draft, path string) error {
		defer os.Remove(draft)
		return os.Link(draft, path)
	})
}

// maxBuffer is enough to gather many small parts into few writes.
const maxBuffer = 256 << 10

func write(path string, parts [][]byte, finish func(*os.File) error, publish func(draft, path string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), DraftPattern)
	if err != nil {
		return err
	}
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	buffer := bufio.NewWriterSize(file, min(size, maxBuffer))
	for _, part := range parts {
		_, _ = buffer.Write(part) // Flush reports the first error
	}
	if err = errors.Join(buffer.Flush(), finish(file), file.Close()); err == nil {
		err = publish(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
