package setup

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/hook"
)

const settings = `
-- ~/.claude.json --
{"mcpServers":{"other":{"command":"x","env":{"TOKEN":"hunter2"}}},"n":1.50}
-- ~/.claude/settings.json --
{
    "hooks": {
        "Stop": [
            { "hooks": [{ "type": "command", "command": "say done" }] }
        ]
    }
}
-- ~/.codex/config.toml --
# 模型
model = "gpt-5" # mine

[mcp_servers.other]
command = "x"
-- ~/.gemini/settings.json --
// above
{
	"theme": "dark", // why
	/* "old": 1, */
}
-- ~/.config/opencode/opencode.jsonc --
{
  // nothing yet
}
`

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func same(t *testing.T, when string, got, want map[string]string) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s:\n got %q\nwant %q", when, got, want)
	}
}

func TestSetupRepeatsAndRemoves(t *testing.T) {
	agents := []string{"claude", "codex", "gemini", "cursor", "vscode", "opencode"}
	for name, save := range map[string]func(string) string{
		"plain":         func(text string) string { return text },
		"BOM, CRLF":     func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no final line": strings.TrimSpace,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := clitest.New(t, settings)
			for path, text := range filesIn(t, p.Home) {
				p.Write("~"+filepath.ToSlash(strings.TrimPrefix(path, p.Home)), save(text))
			}
			before, args := filesIn(t, p.Home), append([]string{"setup", "--statusline"}, agents...)
			clitest.Contains(t, p.OK("setup"), "Claude Code", "Codex", "Gemini CLI", "OpenCode", "Nothing was changed")
			shown := p.OK(append(args, "--dry-run")...)
			clitest.Contains(t, shown, "+ mcpServers.ctx-lsp", "+ hooks", "+ statusLine", "(new)")
			if same(t, "after a dry run", filesIn(t, p.Home), before); strings.Contains(shown, "hunter2") {
				t.Error("other settings were shown")
			}

			p.OK(args...)
			after := filesIn(t, p.Home)
			clitest.Contains(t, p.Read("~/.gemini/settings.json"), `"theme": "dark", // why`, `"timeout": 10000`, "hook gemini")
			clitest.Contains(t, p.Read("~/.config/opencode/opencode.jsonc"), `"type": "local"`)
			if !json.Valid([]byte(strings.TrimPrefix(p.Read("~/.claude/settings.json"), "\ufeff"))) {
				t.Error("strict JSON did not stay so")
			}
			if out := p.OK(args...); strings.Count(out, "Nothing to change") != len(agents) {
				t.Error(out)
			}
			same(t, "after a second run", filesIn(t, p.Home), after)

			p.OK("setup", "--remove", "--yes")
			if name == "no final line" { // TOML needed one.
				before[p.Path("~/.codex/config.toml")] += "\n"
			}
			same(t, "after removal", filesIn(t, p.Home), before)
		})
	}
}

func TestRemovalRestoresAnyLayout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gap := func() string {
		gaps := []string{"", " ", "\n", "\n  ", " // c\n", " /* c */ ", "\n\n\t// c\n\t", "/* a\n b */"}
		return gaps[random.IntN(len(gaps))]
	}
	end := func() string { return gap() + []string{"", "," + gap()}[random.IntN(2)] }
	claude, _ := hook.Find("claude")
	entries := []entry{server{list: "mcpServers", args: []string{"mcp"}}, hooks{claude}, statusLine{}}
	o := Options{Program: "/a b/ctx-lsp", StatusLine: true}
	for range 200 {
		text := "{" + gap() + `"hooks": {` + gap() + `"Stop": [` + gap() + `{"hooks": []}` + end() + "]" + end() + "}," + gap() + `"a": 1` + end() + "}"
		edited := []byte(text)
		for _, removing := range []bool{false, true} {
			d, err := parseDocument(edited)
			if err != nil {
				t.Fatalf("%v in %s, from %q", err, edited, text)
			}
			for _, e := range entries {
				if removing {
					e.remove(d.top(), o)
				} else if _, err := e.add(d.top(), o); err != nil {
					t.Fatal(err)
				}
			}
			edited = d.root.Pack()
		}
		if string(edited) != text {
			t.Fatalf("got %q, want %q", edited, text)
		}
	}
}

func TestSetupFollowsAMovedProgramAndKeepsAdditions(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, `
-- ~/.codex/config.toml --
[mcp_servers."ctx-lsp"]
command = "/old/ctx-lsp"
args = [
  "mcp",
]
startup_timeout_sec = 20
[mcp_servers.ctx-lsp.env]
A = "1"
-- ~/dotfiles/hooks.json --
{"hooks": {"Stop": [{"hooks": [{"command": "/old/ctx-lsp hook codex"}, {"command": "say done"}]}]}}
`)
	if err := os.Symlink(p.Path("~/dotfiles/hooks.json"), p.Path("~/.codex/hooks.json")); err != nil {
		t.Skip(err)
	}
	if r := p.Run("doctor"); r.Status != 1 || !strings.Contains(r.Stdout, `"/old/ctx-lsp", which cannot be found`) {
		t.Errorf("doctor: %+v", r)
	}
	p.OK("setup", "codex")
	both := p.Read("~/.codex/config.toml") + p.Read("~/dotfiles/hooks.json")
	clitest.Contains(t, both, "startup_timeout_sec = 20", `A = "1"`, "say done", "SessionStart")
	if strings.Contains(both, "/old/") {
		t.Error(both)
	}
	clitest.Contains(t, p.OK("doctor"), "the server starts and answers", "have never run", "/hooks")

	var file struct{ Hooks map[string][]hookGroup }
	if err := json.Unmarshal([]byte(p.Read("~/.codex/hooks.json")), &file); err != nil {
		t.Fatal(err)
	}
	installed := p.Program(clitest.Need(t, "sh"), "-c", file.Hooks["SessionStart"][0].Hooks[0].Command)
	installed.Stdin = strings.NewReader(`{"hook_event_name":"SessionStart","session_id":"s"}`)
	if err := installed.Run(); err != nil {
		t.Fatal(err)
	}
	clitest.Contains(t, p.OK("doctor"), "hooks last ran")
	p.RunInput("{", "hook", "codex")
	clitest.Contains(t, p.OK("doctor"), "a hook failed", "not a hook's JSON")
	p.Write(".ctx-lsp.yaml", "memroy: 1\n")
	clitest.Contains(t, p.Run("doctor").Stdout, "error", "memroy", "codex")
}

func TestRemovalFindsTheHookAtAnyEvent(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, `
-- ~/.claude/settings.json --
{"hooks": {"PreCompact": [{"hooks": [{"command": "ctx-lsp hook claude"}]}]}, "model": "opus"}
`)
	clitest.Contains(t, p.OK("setup", "claude", "--remove"), "hooks at PreCompact")
	if got := p.Read("~/.claude/settings.json"); strings.Contains(got, "hooks") || !strings.Contains(got, "opus") {
		t.Error(got)
	}
}

func TestSetupRefusesWhatItCannotKeep(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ agent, path, text, cause string }{
		{"claude", "~/.claude/settings.json", "{\n\"a\": }", "line 2"},
		{"claude", "~/.claude/settings.json", `{"hooks": []}`, `"hooks" should be written with {}`},
		{"claude", "~/.claude/settings.json", `{"statusLine": {"command": "mine"}}`, "status line already"},
		{"claude", "~/.claude.json", strings.Repeat("[", 4<<20), "nested deeper"},
		{"gemini", "~/.gemini/settings.json", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"cursor", "~/.cursor/mcp.json", "[]", "not a JSON object"},
		{"codex", "~/.codex/config.toml", "a = 1\nb =\n", "line 2"},
		{"codex", "~/.codex/config.toml", `mcp_servers = { other = { command = "x" } }`, "by hand"},
	} {
		p := clitest.New(t, "")
		p.Write(c.path, c.text)
		before := filesIn(t, p.Home)
		if r := p.Run("setup", c.agent, "--statusline"); r.Status != 1 || !strings.Contains(r.Stderr, c.cause) {
			t.Errorf("%.80q: %+v", c.text, r)
		}
		same(t, c.text, filesIn(t, p.Home), before)
	}
}

func TestProjectSettings(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- ~/elsewhere/mcp.json --\n{}\n")
	p.OK("setup", "claude", "vscode", "--project")
	clitest.Contains(t, p.Read(".mcp.json")+p.Read(".claude/settings.json")+p.Read(".vscode/mcp.json"),
		`"command": "ctx-lsp"`, `"ctx-lsp hook claude"`, `"servers"`, "${workspaceFolder}")
	if err := os.Symlink(p.Path("~/elsewhere"), p.Path(".cursor")); err != nil {
		t.Skip(err)
	}
	clitest.Contains(t, p.Run("setup", "cursor", "--project").Stderr, "outside the project")
	p.Write(".mcp.json", strings.Repeat("[", maxProjectFile))
	clitest.Contains(t, p.Run("doctor").Stdout, ".mcp.json cannot be read")
}
