package agentlog

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
)

// Location is a folder of one agent's logs, or a single log.
type Location struct {
	// Agent is claude, codex, gemini or opencode.
	Agent string
	Path  string
}

// Locations returns where agents keep their logs, given a home folder and a way to read the environment.
func Locations(home string, getenv func(string) string) []Location {
	var locations []Location
	add := func(agent, base string, below ...string) {
		if filepath.IsAbs(base) {
			locations = append(locations, Location{agent, filepath.Join(append([]string{base}, below...)...)})
		}
	}
	for dir := range strings.SplitSeq(getenv("CLAUDE_CONFIG_DIR"), ",") {
		add("claude", strings.TrimSpace(dir), "projects")
	}
	add("claude", home, ".claude", "projects")
	add("claude", cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "claude", "projects")
	codex := cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	add("codex", codex, "sessions")
	add("codex", codex, "archived_sessions")
	add("gemini", cmp.Or(getenv("GEMINI_CLI_HOME"), home), ".gemini", "tmp")
	add("opencode", cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "opencode")
	return locations
}

// logFile is a log as it was when it was listed.
type logFile struct {
	agent, path    string
	size, modified int64
}

// maxDepth is deeper than any agent nests its logs, and ends a cycle of links.
const maxDepth = 8

// folder is one to be listed, and then what was found in it.
type folder struct {
	agent, path string
	depth       int
	isLink      bool

	files    []logFile
	folders  []folder
	problems []string
}

// list returns the logs in locations, oldest first, so that originals come before their copies.
func list(locations []Location) (files []logFile, problems []string) {
	var top folder
	for _, location := range locations {
		if info, err := os.Stat(location.Path); err == nil && info.IsDir() {
			top.folders = append(top.folders, folder{agent: location.Agent, path: filepath.Clean(location.Path)})
		} else {
			top.addFile(location.Agent, location.Path, info, err)
		}
	}
	linked := map[string]bool{}
	for level := []folder{top}; len(level) > 0; {
		var next []folder
		for _, f := range level {
			files, problems = append(files, f.files...), append(problems, f.problems...)
			for _, child := range f.folders {
				if !child.isLink || isNewTarget(child.path, linked) {
					next = append(next, child)
				}
			}
		}
		parallel.For(len(next), func(i int) { next[i].read() })
		level = next
	}
	slices.SortFunc(files, func(a, b logFile) int {
		if a.modified != b.modified {
			return cmp.Compare(a.modified, b.modified)
		}
		return cmp.Compare(a.path, b.path)
	})
	return slices.Compact(files), problems
}

func isNewTarget(link string, seen map[string]bool) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil || seen[target] {
		return false
	}
	seen[target] = true
	return true
}

func (f *folder) read() {
	entries, err := os.ReadDir(f.path)
	f.note(err)
	for _, entry := range entries {
		name, isLink := entry.Name(), entry.Type()&fs.ModeSymlink != 0
		path := f.path + string(filepath.Separator) + name
		if !entry.IsDir() && isLog(f.agent, name, f.depth) {
			info, err := os.Stat(path)
			f.addFile(f.agent, path, info, err)
		} else if (entry.IsDir() || isLink) && f.depth < maxDepth && mayHoldLogs(f.agent, name, f.depth) {
			f.folders = append(f.folders, folder{agent: f.agent, path: path, depth: f.depth + 1, isLink: isLink})
		}
	}
}

func (f *folder) addFile(agent, path string, info fs.FileInfo, err error) {
	if err != nil || !info.Mode().IsRegular() {
		f.note(err)
		return
	}
	file := logFile{agent: agent, path: path, size: info.Size(), modified: info.ModTime().UnixNano()}
	if strings.HasSuffix(path, ".db") {
		// SQLite writes to this side file first.
		if wal, err := os.Stat(path + "-wal"); err == nil && wal.Size() > 0 {
			file.size, file.modified = file.size+wal.Size(), max(file.modified, wal.ModTime().UnixNano())
		}
	}
	f.files = append(f.files, file)
}

func (f *folder) note(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		f.problems = append(f.problems, err.Error())
	}
}

func isLog(agent, name string, depth int) bool {
	switch agent {
	case "gemini":
		return depth >= 2 && (strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".json"))
	case "opencode":
		isDatabase := depth == 0 && strings.HasPrefix(name, "opencode") && strings.HasSuffix(name, ".db")
		return isDatabase || (depth >= 2 && strings.HasSuffix(name, ".json"))
	}
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".jsonl.zst") || strings.HasSuffix(name, ".jsonl.gz")
}

func mayHoldLogs(agent, name string, depth int) bool {
	switch agent {
	case "claude":
		return depth == 0 || (name != "tool-results" && name != "memory")
	case "gemini":
		return depth != 1 || name == "chats"
	case "opencode":
		return (depth != 0 || name == "storage") && (depth != 1 || name == "message")
	}
	return true
}
