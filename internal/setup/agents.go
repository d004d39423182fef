package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/internal/hook"
)

// An Agent is a coding agent or an editor that can be connected.
type Agent struct {
	Name, Title string
	// Next is what the person must still do.
	Next string

	folder  string // that it makes for its settings
	program string
	// The project's files have paths within the project.
	user, project []file
}

// A file holds entries, unless it is Codex's TOML.
type file struct {
	path    string
	entries []entry
}

// Agents lists them, with the places that the environment gives for their settings.
func Agents() ([]Agent, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	platformConfig, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	join := filepath.Join
	hooksOf := func(name string) entry {
		agent, _ := hook.Find(name)
		return hooks{agent}
	}
	plain := server{list: "mcpServers", args: []string{"mcp"}}
	// An editor does not start servers in the project's folder.
	inWorkspace := []string{"mcp", "--dir", "${workspaceFolder}"}

	claudeDir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), join(home, ".claude"))
	claudeSettings := []entry{hooksOf("claude"), statusLine{}}
	codexDir := cmp.Or(os.Getenv("CODEX_HOME"), join(home, ".codex"))
	geminiDir := join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
	geminiSettings := []entry{plain, hooksOf("gemini")}
	cursor := []entry{server{list: "mcpServers", args: inWorkspace}}
	vscodeDir := join(platformConfig, "Code", "User")
	vscode := []entry{server{list: "servers", kind: "stdio", args: inWorkspace}}
	opencodeDir := join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), join(home, ".config")), "opencode")
	opencode := []entry{server{list: "mcp", kind: "local", args: []string{"mcp"}, joined: true}}

	return []Agent{
		{
			Name: "claude", Title: "Claude Code", folder: claudeDir, program: "claude",
			user: []file{
				{join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), []entry{plain}},
				{join(claudeDir, "settings.json"), claudeSettings},
			},
			project: []file{{".mcp.json", []entry{plain}}, {".claude/settings.json", claudeSettings}},
		},
		{
			Name: "codex", Title: "Codex", folder: codexDir, program: "codex",
			Next:    "Codex skips new hooks until you trust them: type /hooks in it.",
			user:    []file{{path: join(codexDir, "config.toml")}, {join(codexDir, "hooks.json"), []entry{hooksOf("codex")}}},
			project: []file{{path: ".codex/config.toml"}, {".codex/hooks.json", []entry{hooksOf("codex")}}},
		},
		{
			Name: "gemini", Title: "Gemini CLI", folder: geminiDir, program: "gemini",
			user: []file{{join(geminiDir, "settings.json"), geminiSettings}}, project: []file{{".gemini/settings.json", geminiSettings}},
		},
		{
			Name: "cursor", Title: "Cursor", folder: join(home, ".cursor"), program: "cursor",
			user: []file{{join(home, ".cursor", "mcp.json"), cursor}}, project: []file{{".cursor/mcp.json", cursor}},
		},
		{
			Name: "vscode", Title: "VS Code", folder: vscodeDir, program: "code",
			Next: "The ctx-lsp extension registers this server too; you need only one of the two.",
			user: []file{{join(vscodeDir, "mcp.json"), vscode}}, project: []file{{".vscode/mcp.json", vscode}},
		},
		{
			Name: "opencode", Title: "OpenCode", folder: opencodeDir, program: "opencode",
			user: []file{{join(opencodeDir, "opencode.json"), opencode}}, project: []file{{"opencode.json", opencode}},
		},
	}, nil
}

// IsInstalled looks for the agent's folder and its program, and runs nothing.
func (a Agent) IsInstalled() bool {
	_, noFolder := os.Stat(a.folder)
	_, noProgram := exec.LookPath(a.program)
	return noFolder == nil || noProgram == nil
}

// HasStatusLine reports whether ctx-lsp can be the agent's status line.
func (a Agent) HasStatusLine() bool {
	return slices.ContainsFunc(a.user, func(f file) bool {
		return slices.ContainsFunc(f.entries, func(e entry) bool {
			_, ok := e.(statusLine)
			return ok
		})
	})
}

// files returns the user's files, or with a root the project's, by their absolute paths.
func (a Agent) files(root string) []file {
	files := slices.Clone(a.user)
	if root != "" {
		files = slices.Clone(a.project)
	}
	for i := range files {
		f := &files[i]
		f.path = filepath.Join(root, filepath.FromSlash(f.path))
		if _, err := os.Stat(f.path + "c"); err == nil && filepath.Base(f.path) == "opencode.json" {
			f.path += "c"
		}
	}
	return files
}
