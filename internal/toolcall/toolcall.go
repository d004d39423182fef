// Package toolcall tells what kind of work an agent's tool call does.
package toolcall

import (
	"bytes"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Task is the kind of work a request did. Where it did several, the greatest names it.
type Task uint8

// The kinds of work. Bookmarks hold their numbers.
const (
	Chat Task = iota
	Plan
	Shell
	Research
	Explore
	Delegate
	Review
	Build
	Test
	Edit
	Compact
)

// String returns the name that reports use.
func (t Task) String() string {
	names := [...]string{"chat", "plan", "shell", "research", "explore", "delegate", "review", "build", "test", "edit", "compact"}
	return names[min(int(t), len(names)-1)]
}

// Classify names the work of a tool call from the tool and its arguments,
// as logged. It also returns the part of them that a repeat would share: a model
// that repeats a command rewords its description.
func Classify(tool, arguments []byte) (work Task, essence []byte) {
	switch name := strings.ToLower(string(tool)); name {
	case "bash", "powershell", "shell", "shell_command", "local_shell", "exec", "exec_command", "run_shell_command":
		command := commandIn(arguments)
		if len(command) > 0 && len(command) < maxCommand {
			arguments = command
		}
		return classifyCommand(command), arguments
	default:
		return classifyTool(name), arguments
	}
}

// PartOfResult says which part of the input the result is of a tool that does this work.
func (t Task) PartOfResult(tool []byte) meter.Part {
	if t != Explore && t != Review {
		return meter.Tools
	}
	if name := string(tool); strings.HasSuffix(name, "recall") && isOurTool(name) {
		return meter.Memory
	}
	return meter.Code
}

func classifyTool(name string) Task {
	switch name {
	case "read", "grep", "glob", "ls", "list", "lsp", "notebookread", "codesearch", "view_image",
		"read_file", "read_many_files", "list_dir", "list_directory", "grep_files", "grep_search", "search_file_content":
		return Explore
	case "edit", "write", "multiedit", "notebookedit", "patch", "apply_patch", "write_file", "replace":
		return Edit
	case "todowrite", "todoread", "write_todos", "update_plan", "enterplanmode", "exitplanmode",
		"taskcreate", "taskupdate", "tasklist", "askuserquestion", "question":
		return Plan
	case "agent", "task", "spawn_agent", "wait_agent", "send_input", "delegate_to_agent", "codebase_investigator":
		return Delegate
	case "websearch", "webfetch", "web_search", "web_fetch", "google_web_search":
		return Research
	default:
		if isOurTool(name) {
			return Explore
		}
		return Shell
	}
}

func isOurTool(name string) bool {
	return strings.Contains(name, "ctx-lsp") || strings.Contains(name, "ctx_lsp")
}

// maxCommand is how much of a command is examined; past it come scripts and file contents.
const maxCommand = 400

// commandIn finds the command among a shell tool's arguments. They may be JSON,
// JSON within a string, or a script that calls a tool, so it goes by the key alone.
func commandIn(arguments []byte) []byte {
	arguments = arguments[:min(len(arguments), 2*maxCommand)]
	for _, key := range []string{"cmd", "command"} {
		for rest, found := arguments, true; found; {
			if _, rest, found = bytes.Cut(rest, []byte(key)); found {
				if value, ok := bytes.CutPrefix(bytes.TrimLeft(rest, `\"`), []byte(":")); ok {
					command, _, _ := bytes.Cut(value[:min(len(value), maxCommand)], []byte(`"description`))
					return command
				}
			}
		}
	}
	return nil
}

// classifyCommand looks at how each step of a shell command begins. What follows a pipe only filters.
func classifyCommand(command []byte) Task {
	best := Shell
	var words [2][]byte
	count, start, filtering := 0, 0, false
	for i := 0; i <= len(command); i++ {
		if count == len(words) || filtering {
			i += stepLen(command[i:])
		}
		c := byte(';')
		if i < len(command) {
			c = command[i]
		}
		endsStep := c == ';' || c == '&' || c == '|'
		if !endsStep && !separatesWords(c) {
			continue
		}
		if word := command[start:i]; len(word) > 0 && count < len(words) && !isPrelude(word) {
			words[count] = word
			count++
		}
		if c == '\\' && i+1 < len(command) && (command[i+1] == 'n' || command[i+1] == 't') {
			i++
			endsStep = command[i] == 'n'
		}
		start = i + 1
		if endsStep {
			if count > 0 && !filtering {
				best = max(best, classifyStep(words[0], words[1]))
			}
			filtering, words, count = c == '|' && count > 0, [2][]byte{}, 0
		}
	}
	return best
}

// stepLen returns how much of a command is sure to belong to the step under way.
func stepLen(command []byte) int {
	for i, c := range command {
		if mayEndStep[c] {
			return i
		}
	}
	return len(command)
}

var mayEndStep = [256]bool{';': true, '&': true, '|': true, '\\': true}

func separatesWords(c byte) bool {
	switch c {
	case ' ', '"', '\'', '\\', '[', ']', '(', ')', '{', '}', ',':
		return true
	}
	return false
}

// isPrelude reports whether a word is an option, a setting, or a program that only runs another.
func isPrelude(word []byte) bool {
	switch string(word) {
	case "bash", "sh", "zsh", "/bin/bash", "/bin/zsh", "sudo", "env", "time", "timeout", "nice", "npx", "bunx",
		"uv", "uvx", "poetry", "bundle", "run", "exec", "python", "python3":
		return true
	}
	return word[0] == '-' || ('0' <= word[0] && word[0] <= '9') || bytes.IndexByte(word, '=') > 0
}

// OnlyChecks reports whether a program tests, builds or lints, whatever its arguments.
func OnlyChecks(program string) bool {
	work := classifyProgram([]byte(program))
	return work == Test || work == Build
}

// classifyProgram returns Shell for a program whose name alone does not tell its work.
func classifyProgram(name []byte) Task {
	switch string(name) {
	case "apply_patch", "patch":
		return Edit
	case "pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "gotestsum":
		return Test
	case "tsc", "eslint", "ruff", "mypy", "pyright", "golangci-lint", "cmake", "ninja", "gcc", "javac":
		return Build
	case "cat", "sed", "head", "tail", "nl", "less", "rg", "grep", "ag", "find", "fd", "ls", "tree", "wc", "ctx-lsp":
		return Explore
	}
	return Shell
}

func classifyStep(program, argument []byte) Task {
	argument, _, _ = bytes.Cut(argument, []byte(":"))
	name := program[bytes.LastIndexByte(program, '/')+1:]
	switch string(name) {
	case "git", "gh":
		switch string(argument) {
		case "diff", "show", "blame", "pr":
			return Review
		case "log", "status", "grep", "ls-files":
			return Explore
		}
	case "go", "cargo", "npm", "pnpm", "yarn", "bun", "deno", "make", "just", "mvn", "mvnw", "gradle", "gradlew",
		"dotnet", "swift", "mix", "bazel", "playwright", "manage.py":
		switch string(argument) {
		case "test", "tests", "nextest", "verify", "vitest", "jest":
			return Test
		case "", "build", "compile", "check", "vet", "lint", "clippy", "typecheck", "package":
			return Build
		}
	}
	return classifyProgram(name)
}

// AsksForReview reports whether a prompt, as logged, runs one of the agents' review commands.
func AsksForReview(prompt []byte) bool {
	head := prompt[:min(len(prompt), 200)]
	if _, name, found := bytes.Cut(head, []byte("<command-name>")); found {
		head = name
	}
	if len(head) == 0 || head[0] != '/' {
		return false
	}
	if end := bytes.IndexAny(head, ` <\`); end >= 0 {
		head = head[:end]
	}
	return bytes.HasSuffix(head, []byte("review"))
}
