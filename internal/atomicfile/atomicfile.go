// Package atomicfile replaces files so that a reader, or whoever comes after a
// killed writer, finds either the old text or the new.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write replaces a file that can be spared, and makes its folder if need be.
// Only the owner can read either.
func Write(path string, text []byte) error {
	return replace(path, text, func(*os.File) error { return nil })
}

// WriteDurable is [Write] for a file that people keep: it waits for the disk,
// and leaves the file's permissions as they were.
func WriteDurable(path string, text []byte) error {
	return replace(path, text, func(file *os.File) (err error) {
		if info, statErr := os.Stat(path); statErr == nil {
			err = file.Chmod(info.Mode().Perm())
		}
		return errors.Join(err, file.Sync())
	})
}

func replace(path string, text []byte, finish func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".ctx-lsp-*")
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, finish(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
