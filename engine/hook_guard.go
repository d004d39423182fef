package engine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
	"github.com/ctx-lsp/ctx-lsp/internal/shell"
)

// guard returns why a tool call needs the person's consent, and what to do where nobody can be asked.
func (e *Engine) guard(event agentio.Event) (ask, instead string) {
	commands := shell.Parse(event.Command)
	for _, command := range commands {
		if deed, ok := personsDeed(command); ok {
			return fmt.Sprintf("ctx-lsp: this command would %s in the person's name.", deed),
				"Ask the person to run it themselves. To propose a memory, use the remember tool."
		}
	}
	written := e.writtenPaths(event, commands)
	if len(written) == 0 {
		return "", ""
	}
	var dirty []string
	for _, buffer := range e.unsavedBuffers() {
		if slices.ContainsFunc(written, func(path string) bool { return isWithin(buffer.Path, path) }) {
			dirty = append(dirty, fmt.Sprintf("%q", buffer.Path))
		}
	}
	if len(dirty) == 0 {
		return "", ""
	}
	return fmt.Sprintf("ctx-lsp: the editor has unsaved changes in %s, and this write would conflict with them.", listed(firstOf(dirty, maxNoted), len(dirty))),
		"Ask the person to save or discard them, then read the file again."
}

// personsDeed says what a command does that only a person should.
func personsDeed(command shell.Command) (string, bool) {
	args, _ := command.ArgumentsOf("ctx-lsp")
	var words []string
	isOn := map[string]bool{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, value, hasValue := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(name, "-"):
			words = append(words, args[i])
		case !hasValue && slices.Contains([]string{"--dir", "-C", "--session", "--about", "--kind", "--replaces", "--system"}, name):
			i++
		default:
			on, _ := strconv.ParseBool(value)
			isOn[name] = on || !hasValue
		}
	}
	harmless := map[string]string{"setup": "--dry-run", "ask": "--no-remember"}
	if len(words) == 0 || isOn["--help"] || isOn["-h"] || isOn[harmless[words[0]]] {
		return "", false
	}
	deeds := map[string]string{
		"remember": "store a memory", "memory import": "store memories", "memory observe": "store memories", "hook": "store memories",
		"ask":            "remember what its task decides",
		"memory confirm": "confirm a memory", "memory reject": "reject a memory", "memory forget": "erase a memory",
		"budget raise": "raise a budget", "budget set": "change a budget", "setup": "change an agent's settings",
	}
	for length := min(len(words), 2); length > 0; length-- {
		if deed, ok := deeds[strings.Join(words[:length], " ")]; ok {
			return deed, true
		}
	}
	return "", false
}

// writtenPaths returns the files and folders of the project that a tool call writes.
func (e *Engine) writtenPaths(event agentio.Event, commands []shell.Command) (paths []string) {
	for _, edit := range event.Edits {
		if path, ok := e.projectPath(event.Dir, edit.Path); ok {
			paths = append(paths, path)
		}
	}
	dir := event.Dir
	for _, command := range commands {
		if args, ok := command.ArgumentsOf("cd"); ok && len(args) == 1 {
			dir = joinPath(dir, args[0])
		}
		for _, name := range command.Written() {
			if path, ok := e.projectPath(dir, name); ok {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (e *Engine) projectPath(dir, name string) (string, bool) {
	const maxPath = 4096 // Linux opens none that is longer.
	whole := joinPath(dir, name)
	if name == "" || len(whole) > maxPath {
		return "", false
	}
	path, err := e.Rel(whole)
	return path, err == nil
}

func joinPath(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
