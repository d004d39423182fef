package cli

import (
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func TestExitStatusAndMessages(t *testing.T) {
	p := clitest.New(t, "")
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"", exitDone, "Set-up:"},
		{"--version", exitDone, "ctx-lsp version"},
		{"version", exitDone, "ctx-lsp version"},
		{"completion zsh", exitDone, "#compdef ctx-lsp"},
		{"__complete pat", exitDone, "paths"},
		{"pahts", exitUsage, `did you mean "paths"?`},
		{"pahts --json", exitUsage, `did you mean "paths"?`},
		{"completion zhs", exitUsage, `did you mean "zsh"?`},
		{"paths --jsno", exitUsage, "did you mean --json?"},
		{"paths extra", exitUsage, "ctx-lsp paths --help"},
		{"paths -C no\x1b[2Jwhere", exitFailed, `no\x1b[2Jwhere`},
	} {
		r := p.Run(strings.Fields(c.args)...)
		if r.Status != c.status || c.status != exitDone && r.Stdout != "" {
			t.Errorf("%q: got %+v, want status %d", c.args, r, c.status)
		}
		clitest.Contains(t, r.Stdout+r.Stderr, c.want)
	}
}

func TestPathsFromASubfolder(t *testing.T) {
	p := clitest.New(t, "-- .ctx-lsp.yaml --\n-- a/b/c.txt --\n")
	var got engine.PathsResult
	p.JSON(&got, "paths", "-C", "a/b")
	if got.Root != p.Root || got.DataDir != p.Path("~/.local/share/ctx-lsp") || len(got.ConfigRead) != 1 {
		t.Errorf("got %+v", got)
	}
	clitest.Contains(t, p.OK("paths"), p.Root, "config.yaml (absent)")
}

func TestPrinterLetsOnlyStylesAct(t *testing.T) {
	for width, want := range map[int]string{
		0:  "数\\x1b" + "\\x07" + "a\r\n\x1b",
		80: "数\\x1b" + "\x1b[1m\\x07\x1b[0m" + "a\n\\x1b",
	} {
		var out strings.Builder
		p := newPrinter(&out)
		p.Width, p.color = width, width > 0
		for _, b := range []byte("数\x1b") {
			_, _ = p.Write([]byte{b})
		}
		p.Styled(bold, "\a")
		p.Verbatim("a\r\n\x1b")
		if err := p.Flush(); err != nil || out.String() != want {
			t.Errorf("width %d: got %q, %v; want %q", width, out.String(), err, want)
		}
	}
}
