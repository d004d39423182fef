package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// mentionsIn returns what may be command lines: the spans of code, and the lines of code that run ctx-lsp.
func mentionsIn(page string) (mentions []string) {
	blocks := regexp.MustCompile("(?s:```.*?```)|(?m:^ {4}.*)")
	for _, span := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(blocks.ReplaceAllString(page, ""), -1) {
		mentions = append(mentions, span[1])
	}
	calls := regexp.MustCompile(`(?m)(?:^ *|[|$&] |\$\(|cmd/)(ctx-lsp [a-z].*)`)
	for _, call := range calls.FindAllStringSubmatch(strings.Join(blocks.FindAllString(page, -1), "\n"), -1) {
		mentions = append(mentions, call[1])
	}
	return mentions
}

// wordsOf leaves out quoted arguments, and all after the command's end.
func wordsOf(mention string) []string {
	mention = regexp.MustCompile(`"[^"]*"|'[^']*'`).ReplaceAllString(mention, "TEXT")
	mention = regexp.MustCompile(` [|#>&].*|  .*`).ReplaceAllString(mention, "")
	return strings.FieldsFunc(mention, func(r rune) bool { return strings.ContainsRune(" \n[]()|\\", r) })
}

func allCommands(cmd *cobra.Command) []*cobra.Command {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}

func TestTheManualNamesEveryCommandAndOnlyRealFlags(t *testing.T) {
	root := rootCommand()
	all, mentioned := allCommands(root), map[*cobra.Command]bool{}
	for name, page := range clitest.Manual(t) {
		for _, mention := range mentionsIn(page) {
			line, isCall := strings.CutPrefix(mention, "ctx-lsp ")
			cmd, words := root, wordsOf(line)
			for len(words) > 0 {
				i := slices.IndexFunc(cmd.Commands(), func(sub *cobra.Command) bool { return sub.Name() == words[0] })
				if i < 0 {
					break
				}
				cmd, words = cmd.Commands()[i], words[1:]
				mentioned[cmd] = true
			}
			owners := []*cobra.Command{cmd}
			switch isWord := len(words) > 0 && regexp.MustCompile(`^[a-z]+$`).MatchString(words[0]); {
			case isWord && cmd.HasSubCommands() && (isCall || cmd != root):
				t.Errorf("%s: `%s` is no command", name, mention)
			case cmd == root && strings.HasPrefix(mention, "--") && name != "docs/performance.md": // The benchmarks have flags too.
				owners = all
			case cmd == root && (!isCall || line == "--stdio"):
				continue
			}
			for _, word := range words {
				flag, isFlag := strings.CutPrefix(word, "--")
				flag, _, _ = strings.Cut(flag, "=")
				if isFlag && !slices.ContainsFunc(owners, func(owner *cobra.Command) bool { return owner.Flag(flag) != nil }) {
					t.Errorf("%s: `%s` has a flag that does not exist: %s", name, mention, word)
				}
			}
		}
	}
	for _, cmd := range all[1:] {
		if !mentioned[cmd] && !cmd.Hidden && cmd.Parent().Name() != "completion" {
			t.Errorf("the manual lacks `%s`", cmd.CommandPath())
		}
	}
}
