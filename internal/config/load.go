package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ProjectFile is the name of the settings file in a project's root.
const ProjectFile = ".ctx-lsp.yaml"

const maxFileSize = 1 << 20

// LoadUser reads the user's file, which need not exist. Every fault in it is reported, each as an [*Error].
func LoadUser(dirs Dirs) (*Config, error) {
	c := Default()
	userFile := dirs.UserFile()
	text, err := readFile(os.DirFS(dirs.Config), userFile)
	if err == nil && text != nil {
		c.Files = append(c.Files, userFile)
		err = decode(userFile, text, c)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Load is [LoadUser] followed by the file of the project at root.
func Load(dirs Dirs, root string) (*Config, error) {
	c, err := LoadUser(dirs)
	if err != nil {
		return nil, err
	}
	// Through os.Root, a link cannot make us quote a file from outside the project.
	inside, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer inside.Close()
	projectFile := filepath.Join(root, ProjectFile)
	text, err := readFile(inside.FS(), projectFile)
	if err == nil && text != nil {
		c.Files = append(c.Files, projectFile)
		err = c.applyProject(projectFile, text)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// readFile reads path, which lies directly in dir. It returns nil if there is no such file.
func readFile(dir fs.FS, path string) ([]byte, error) {
	name := filepath.Base(path)
	info, err := fs.Stat(dir, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", path, err)
	case !info.Mode().IsRegular():
		return nil, &Error{File: path, Line: 1, Message: "not a regular file"}
	case info.Size() > maxFileSize:
		return nil, &Error{File: path, Line: 1, Message: "larger than 1 MiB, the limit for settings"}
	}
	text, err := fs.ReadFile(dir, name)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return text, nil
}

// Stamp returns a value that changes when either settings file does.
func Stamp(dirs Dirs, root string) string {
	var stamp strings.Builder
	for _, path := range []string{dirs.UserFile(), filepath.Join(root, ProjectFile)} {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprint(&stamp, info.Size(), info.ModTime().UnixNano())
		}
		stamp.WriteByte(';')
	}
	return stamp.String()
}
