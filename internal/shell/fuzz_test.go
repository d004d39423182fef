package shell

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"cat > 'a b' <<EOF\n$(rm x)\nEOF", `X=1 sudo bash -lc "eval 'sed -i s/a/b/ \"f\"'" 2>&1 | tee log &`, "for ((i=0;;)); do cp a ${b:-c}; done",
		"case a in a) [[ -f b ]] >| c;; esac", "f() { coproc x; } &>> y", `& 'C:\My Apps\ctx-lsp.exe' remember`, "/it's/工具",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, command := range Parse(text) {
			command.IsCheck()
			if written := command.Written(); len(written) > len(command.Words)+len(command.Outputs) {
				t.Errorf("%+v writes %q", command, written)
			}
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r") || len(text) > maxScript/8 {
			return
		}
		if commands := Parse("x " + Quote(text)); len(commands) != 1 || !slices.Equal(commands[0].Words, []string{"x", text}) {
			t.Errorf("%s reads as %q", Quote(text), commands)
		}
	})
}
