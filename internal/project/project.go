// Package project finds the project that a folder belongs to, and names it.
// It reads git's files directly and starts no process.
package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// Project is a tree of source files.
type Project struct {
	// Root is absolute and free of symbolic links.
	Root string
	// GitDir holds this work tree's HEAD and index. It is empty without git.
	GitDir string
	// CommonDir is the git directory that all work trees of the repository share.
	CommonDir string
}

// Find returns the project around a folder or file.
//
// The nearest repository wins, so a nested work tree or a submodule is a
// project of its own. Outside any, the root is the nearest folder with a
// .ctx-lsp.yaml, else the outermost with a build file, else the folder itself.
// The search never climbs into the home or the temporary folder, where a stray
// .git or package.json would swallow unrelated projects.
func Find(path string) (Project, error) {
	start, err := Resolve(path)
	if err != nil {
		return Project{}, fmt.Errorf("find the project: %w", err)
	}
	if info, err := os.Stat(start); err == nil && !info.IsDir() {
		start = filepath.Dir(start)
	}
	folders := climb(start)
	for _, dir := range folders {
		if holdsAny(dir, ".git", ".hg", ".jj", ".svn") {
			p := Project{Root: dir}
			p.GitDir, p.CommonDir = gitDirs(dir)
			return p, nil
		}
	}
	for _, dir := range folders {
		if holdsAny(dir, ".ctx-lsp.yaml") {
			return Project{Root: dir}, nil
		}
	}
	for _, dir := range slices.Backward(folders) {
		if holdsAny(dir, "go.mod", "go.work", "package.json", "pyproject.toml", "setup.py", "pom.xml",
			"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "Cargo.toml") {
			return Project{Root: dir}, nil
		}
	}
	return Project{Root: start}, nil
}

// Resolve makes an existing path absolute and free of symbolic links.
func Resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Rel turns a path that is absolute, or relative to the working directory, into
// one relative to the root, with slashes. The file need not exist.
func (p Project) Rel(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(p.Root, ResolveExisting(absolute))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the project at %s", path, p.Root)
	}
	return filepath.ToSlash(rel), nil
}

// ResolveExisting follows the links in as much of an absolute path as exists.
func ResolveExisting(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(ResolveExisting(parent), filepath.Base(path))
}

// climb lists start and the folders above it that could be a project's root.
func climb(start string) []string {
	fences := []string{ResolveExisting(os.TempDir())}
	if home, err := os.UserHomeDir(); err == nil {
		fences = append(fences, ResolveExisting(home))
	}
	folders := []string{start}
	for dir := start; !slices.Contains(fences, dir); {
		dir = filepath.Dir(dir)
		if dir == filepath.Dir(dir) || slices.Contains(fences, dir) {
			break
		}
		folders = append(folders, dir)
	}
	return folders
}

func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// gitDirs follows the pointer files of work trees and submodules. Both results
// are empty unless they lead to something that looks like a repository.
func gitDirs(root string) (gitDir, commonDir string) {
	gitDir = filepath.Join(root, ".git")
	if target, ok := strings.CutPrefix(readSmall(gitDir), "gitdir:"); ok {
		gitDir = follow(root, target)
	}
	commonDir = gitDir
	if target := readSmall(filepath.Join(gitDir, "commondir")); target != "" {
		commonDir = follow(gitDir, target)
	}
	if !holdsAny(gitDir, "HEAD") || !holdsAny(commonDir, "HEAD") || belongsElsewhere(root, gitDir, commonDir) {
		return "", ""
	}
	return gitDir, commonDir
}

// belongsElsewhere reports whether a git directory is another folder's. An archive
// can bring a .git that points at one, and a diff would then quote that folder's code.
func belongsElsewhere(root, gitDir, commonDir string) bool {
	gitDir, commonDir = ResolveExisting(gitDir), ResolveExisting(commonDir)
	if gitDir == commonDir {
		return filepath.Base(gitDir) == ".git" && filepath.Dir(gitDir) != root
	}
	if filepath.Dir(filepath.Dir(gitDir)) != commonDir {
		return true
	}
	// A work tree that was moved by hand is still noted under its old, vacant path.
	owner := filepath.Dir(follow(gitDir, readSmall(filepath.Join(gitDir, "gitdir"))))
	return ResolveExisting(owner) != root && holdsAny(owner, ".git")
}

func follow(base, target string) string {
	target = filepath.FromSlash(strings.TrimSpace(target))
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(base, target)
}

// readSmall returns the text of one of git's small files, or nothing if it cannot be read.
func readSmall(path string) string {
	text, _ := textfile.Read(path, 16<<20)
	return text
}
