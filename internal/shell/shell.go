// Package shell reads the command lines that agents run. It runs and expands
// nothing, so it sees what is written out and can be fooled on purpose.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ctx-lsp/ctx-lsp/internal/toolcall"
)

// maxScript bounds the bytes that are parsed, and with them the depth of nesting.
const maxScript = 128 << 10

// maxCommands bounds the commands that are returned.
const maxCommands = 1000

// A Command is one program with its arguments.
type Command struct {
	Words []string
	// Outputs are the files that redirections write.
	Outputs []string
}

// Parse returns the commands in a script, with those in substitutions and in
// the scripts given to `sh -c`. What is no shell script is split at spaces.
func Parse(script string) []Command {
	commands := parse(script[:min(len(script), maxScript)], 3)
	return commands[:min(len(commands), maxCommands)]
}

func parse(script string, depth int) (commands []Command) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		for line := range strings.Lines(script) {
			commands = append(commands, Command{Words: strings.Fields(line)})
		}
		return commands
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		command := commandOf(statement)
		commands = append(commands, command)
		if inner, ok := command.innerScript(); ok && depth > 0 {
			commands = append(commands, parse(inner, depth-1)...)
		}
		return true
	})
	return commands
}

func commandOf(statement *syntax.Stmt) (command Command) {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			command.Words = append(command.Words, literal(word.Parts, specialBare))
		}
	}
	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			command.Outputs = append(command.Outputs, literal(redirect.Word.Parts, specialBare))
		}
	}
	return command
}

// The characters that a backslash escapes. Before others it stays, as in a path on Windows.
const (
	specialQuoted = "\"$`\\"
	specialBare   = specialQuoted + " '()[]{}<>&|;*?!#~"
)

// literal leaves a $ where something would be expanded.
func literal(parts []syntax.WordPart, special string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, special))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts, specialQuoted))
		default:
			text.WriteString("$")
		}
	}
	return text.String()
}

func unescape(text, special string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

func (c Command) innerScript() (string, bool) {
	if args, ok := c.ArgumentsOf("eval"); ok {
		return strings.Join(args, " "), true
	}
	args, _ := c.ArgumentsOf("sh", "bash", "zsh", "dash")
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c") && i+1 < len(args) {
			return args[i+1], true
		}
	}
	return "", false
}

// ArgumentsOf returns what follows one of the programs, if the command runs it:
// directly, or through another such as env, timeout or npx.
func (c Command) ArgumentsOf(programs ...string) ([]string, bool) {
	return c.argumentsWhere(func(name string) bool { return slices.Contains(programs, name) })
}

func (c Command) argumentsWhere(isWanted func(program string) bool) ([]string, bool) {
	wrappers := []string{
		"env", "sudo", "time", "timeout", "nice", "nohup", "exec", "command", "xargs", "&",
		"npx", "bunx", "uv", "uvx", "poetry", "pipenv", "python", "python3", "mise",
	}
	for i, word := range c.Words {
		name := programName(word)
		if isWanted(name) {
			return c.Words[i+1:], true
		}
		if i == 0 && !slices.Contains(wrappers, name) {
			break
		}
	}
	return nil, false
}

func programName(word string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(strings.Trim(word, `"'`), `\`, "/")), ".exe")
}

// Written returns the files that the command plainly overwrites or removes, as it spells them.
func (c Command) Written() []string {
	files := slices.Clone(c.Outputs)
	inPlace := func(arg string) bool {
		return strings.HasPrefix(arg, "--in-place") || strings.HasPrefix(arg, "-i") || strings.HasPrefix(arg, "-pi") || arg == "-Ei"
	}
	if args, ok := c.ArgumentsOf("sed", "perl"); ok && slices.ContainsFunc(args, inPlace) {
		files = append(files, operands(args)...)
	} else if args, ok := c.ArgumentsOf("tee", "rm", "mv", "truncate"); ok {
		files = append(files, operands(args)...)
	} else if args, ok := c.ArgumentsOf("cp"); ok && len(args) > 1 {
		files = append(files, args[len(args)-1])
	} else if args, ok := c.ArgumentsOf("git"); ok && len(args) > 0 && slices.Contains([]string{"checkout", "restore", "rm", "mv"}, args[0]) {
		files = append(files, operands(args[1:])...)
	}
	return files
}

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" || arg[0] == '-' })
}

// IsCheck reports whether the command looks like one that tests, builds or lints.
func (c Command) IsCheck() bool {
	if _, ok := c.argumentsWhere(toolcall.OnlyChecks); ok {
		return true
	}
	if _, ok := c.ArgumentsOf("mvn", "mvnw", "gradle", "gradlew", "make", "just", "playwright"); ok { // whatever the goal
		return true
	}
	isGoal := func(word string) bool {
		return slices.ContainsFunc([]string{"test", "build", "check", "lint", "vet"}, func(goal string) bool { return strings.Contains(word, goal) })
	}
	if args, ok := c.ArgumentsOf("go", "cargo", "npm", "pnpm", "yarn", "bun", "deno", "dotnet", "bazel", "node", "python", "python3", "sh", "bash"); ok {
		return slices.ContainsFunc(args[:min(len(args), 3)], isGoal)
	}
	return len(c.Words) > 0 && strings.Contains(c.Words[0], "/") && isGoal(programName(c.Words[0]))
}

// Quote makes a text one word of a command line.
func Quote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangPOSIX); err == nil && quoted == word {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}
