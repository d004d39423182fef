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

type lister struct {
	files    []logFile
	problems []string
	linked   map[string]bool // the folders already reached by a link
}

// list returns the logs in locations, oldest first, so that originals come before their copies.
func list(locations []Location) (files []logFile, problems []string) {
	l := lister{linked: map[string]bool{}}
	for _, location := range locations {
		if info, err := os.Stat(location.Path); err != nil {
			l.note(err)
		} else if info.IsDir() {
			l.walk(location.Agent, location.Path, 0)
		} else {
			l.addFile(location.Agent, location.Path)
		}
	}
	slices.SortFunc(l.files, func(a, b logFile) int {
		if a.modified != b.modified {
			return cmp.Compare(a.modified, b.modified)
		}
		return cmp.Compare(a.path, b.path)
	})
	return slices.Compact(l.files), l.problems
}

func (l *lister) walk(agent, dir string, depth int) {
	entries, err := os.ReadDir(dir)
	l.note(err)
	for _, entry := range entries {
		name := entry.Name()
		path := dir + string(filepath.Separator) + name
		switch {
		case !entry.IsDir() && isLog(agent, name, depth):
			l.addFile(agent, path)
		case depth >= maxDepth || !mayHoldLogs(agent, name, depth):
		case entry.IsDir() || (entry.Type()&fs.ModeSymlink != 0 && l.isNewFolder(path)):
			l.walk(agent, path, depth+1)
		}
	}
}

func (l *lister) isNewFolder(link string) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil || l.linked[target] {
		return false
	}
	l.linked[target] = true
	return true
}

func (l *lister) addFile(agent, path string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		l.note(err)
		return
	}
	file := logFile{agent: agent, path: path, size: info.Size(), modified: info.ModTime().UnixNano()}
	if strings.HasSuffix(path, ".db") {
		// SQLite writes to this side file first.
		if wal, err := os.Stat(path + "-wal"); err == nil && wal.Size() > 0 {
			file.size, file.modified = file.size+wal.Size(), max(file.modified, wal.ModTime().UnixNano())
		}
	}
	l.files = append(l.files, file)
}

func (l *lister) note(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		l.problems = append(l.problems, err.Error())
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
