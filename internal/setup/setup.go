// Package setup connects agents to ctx-lsp by editing their settings. It keeps
// every other byte of those files, and refuses a file that it cannot.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
	"github.com/ctx-lsp/ctx-lsp/internal/project"
)

// Claude Code keeps history in the user's file.
const (
	maxUserFile    = 256 << 20
	maxProjectFile = 512 << 10
)

// Options say what to change.
type Options struct {
	// Program is how the agent should start ctx-lsp.
	Program string
	// Root is the project whose settings change. Without it the user's do.
	Root       string
	Remove     bool
	StatusLine bool
}

// A Change is to one file.
type Change struct {
	Path    string   `json:"path"`
	Creates bool     `json:"creates,omitempty"`
	Lines   []string `json:"changes"` // what is added or removed, and nothing of the other settings

	file    file
	options Options
}

// Program returns the path by which to start this program. The one on PATH is
// preferred, as it is often a link that outlives an upgrade. A project's
// settings are shared, so they get the bare name.
func Program(shared bool) (string, error) {
	if shared {
		return serverName, nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath(serverName); err == nil && isSameFile(onPath, self) {
		self = onPath
	}
	return filepath.ToSlash(self), nil
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Plan returns what would change, and writes nothing.
func (a Agent) Plan(o Options) ([]Change, error) {
	var changes []Change
	for _, f := range a.files(o.Root) {
		before, _, lines, err := f.edit(o)
		if err != nil {
			return nil, fmt.Errorf("%s is left as it is: %w", f.path, err)
		}
		if len(lines) > 0 {
			changes = append(changes, Change{Path: f.path, Creates: before == nil, Lines: lines, file: f, options: o})
		}
	}
	return changes, nil
}

// Apply edits the file as it is now, since a running agent may have written it after the plan was made.
func (c Change) Apply() error {
	_, after, lines, err := c.file.edit(c.options)
	target := project.ResolveExisting(c.Path) // A link into someone's dotfiles stays a link.
	switch {
	case err != nil || len(lines) == 0:
	case target == c.Path && slices.Contains([]string{"", "{}"}, string(bytes.TrimSpace(after))):
		err = os.Remove(target)
	default:
		err = atomicfile.WriteDurable(target, after)
	}
	if err != nil {
		return fmt.Errorf("%s is left as it is: %w", c.Path, err)
	}
	return nil
}

// read returns nil for a file that is missing.
func (f file) read(root string) ([]byte, error) {
	limit := int64(maxUserFile)
	if root != "" {
		limit = maxProjectFile
		if rel, err := filepath.Rel(root, project.ResolveExisting(f.path)); err != nil || !filepath.IsLocal(rel) {
			return nil, errors.New("it is a link to a place outside the project")
		}
	}
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > limit:
		return nil, fmt.Errorf("it is no ordinary file of at most %d bytes", limit)
	}
	text, err := os.ReadFile(f.path)
	if err == nil && (!utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0) {
		return nil, errors.New("it is not saved as UTF-8")
	}
	return text, err
}

const byteOrderMark = "\ufeff"

func (f file) edit(o Options) (before, after []byte, lines []string, err error) {
	if before, err = f.read(o.Root); err != nil {
		return nil, nil, nil, err
	}
	after, lines, err = f.rewrite(before, o)
	return before, after, lines, err
}

// rewrite keeps a byte order mark, like every other byte.
func (f file) rewrite(before []byte, o Options) (after []byte, lines []string, err error) {
	text := bytes.TrimPrefix(before, []byte(byteOrderMark))
	mark := before[:len(before)-len(text)]
	if f.entries == nil {
		edited, lines, err := editTOML(string(text), o)
		return slices.Concat(mark, []byte(edited)), lines, err
	}
	d, err := parseDocument(bytes.Clone(text))
	if err != nil {
		return nil, nil, err
	}
	for _, e := range f.entries {
		var changed []string
		if o.Remove {
			changed = e.remove(d.top(), o)
		} else if changed, err = e.add(d.top(), o); err != nil {
			return nil, nil, err
		}
		lines = append(lines, changed...)
	}
	return slices.Concat(mark, d.root.Pack()), lines, nil
}

// Found is what an agent's settings hold of ctx-lsp.
type Found struct {
	Server   bool
	Events   []string // that call the hook
	HooksOff bool     // a setting disables all hooks
	// StatusLine says that there is one, whoever's.
	StatusLine bool
	Programs   []string // that the entries start
	Problems   []string
}

// Inspect reads the user's settings, and those of the project at o.Root if it is set.
func (a Agent) Inspect(o Options) (found Found) {
	seen := map[string]bool{} // In the home folder, the project's files are the user's.
	for _, root := range []string{"", o.Root} {
		for _, f := range a.files(root) {
			if seen[f.path] {
				continue
			}
			seen[f.path] = true
			text, err := f.read(root)
			if err == nil {
				err = f.search(text, o, &found)
			}
			if err != nil {
				found.Problems = append(found.Problems, fmt.Sprintf("%s cannot be read: %v", f.path, err))
			}
		}
	}
	slices.Sort(found.Programs)
	found.Programs = slices.Compact(found.Programs)
	return found
}

// search adds to found what the file's text holds.
func (f file) search(text []byte, o Options, found *Found) error {
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	if f.entries == nil {
		_, own, err := decodeTOML(string(text))
		if program, ok := own["command"].(string); ok {
			found.Server, found.Programs = true, append(found.Programs, program)
		}
		return err
	}
	d, err := parseDocument(text)
	if err != nil {
		return err
	}
	for _, e := range f.entries {
		e.inspect(d.top(), o, found)
	}
	return nil
}
