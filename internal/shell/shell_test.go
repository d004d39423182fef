package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestWrittenAndChecks(t *testing.T) {
	for _, c := range []struct {
		script, written string
		check           bool
	}{
		{"cat > 'a b.go' <<EOF\nrm x.go\nEOF", "a b.go", false},
		{"cp a.go b.go && git restore c.go; sed -n 1p d.go", "b.go|c.go", false},
		{"uv run pytest -x 2>&1 | tee log", "log", true},
		{`bash -lc "npm run test:unit"`, "", true},
		{`rm app/\(auth\)/my\ page.tsx "a\$b" src\a.go; echo >| c`, `app/(auth)/my page.tsx|a$b|src\a.go|c`, false},
		{`sh -c "rm \"a b.go\""`, "a b.go", false},
		{"./scripts/test.sh", "", true},
		{"cat test.log | grep pytest; go doc ./x; test -f y", "", false},
	} {
		var written []string
		commands := Parse(c.script)
		for _, command := range commands {
			written = append(written, command.Written()...)
		}
		if got, check := strings.Join(written, "|"), slices.ContainsFunc(commands, Command.IsCheck); got != c.written || check != c.check {
			t.Errorf("%q writes %q and checks: %v", c.script, got, check)
		}
	}
}

func TestQuoteMakesOneWord(t *testing.T) {
	for _, word := range []string{"/opt/ctx-lsp", "/My Apps/ctx-lsp", "/it's/x", "/工具/$(x);y"} {
		commands := Parse(Quote(word) + " hook")
		if len(commands) != 1 || !slices.Equal(commands[0].Words, []string{word, "hook"}) {
			t.Errorf("%q reads as %q", Quote(word), commands)
		}
	}
}
