package hook_test

import (
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func TestALikelyReversalNamesTheMemoryAndItsCommand(t *testing.T) {
	t.Parallel()
	p := newShop(t)
	s := newSession(t, p, "claude", "s")
	s.prompt("We decided to keep the page size at 5 because the table is tall.")
	shown := s.prompt("Make the page size 10.").shown
	clitest.Contains(t, shown, "page size at 5", "still holds")
	_, command, _ := strings.Cut(shown, "To retire it: ctx-lsp ")
	clitest.Contains(t, p.OK("memory", "list"), "page size at 5")
	p.OK(strings.Fields(command)...)
	lacks(t, p.OK("memory", "list"), "page size at 5")

	s.prompt("From now on, write Javadoc for every public method.")
	shown = s.prompt("Stop writing Javadoc for every public method.").shown
	clitest.Contains(t, shown, "in place of")
	lacks(t, shown, "still holds")
}

func TestAProposalMayNameWhatTheCodeOnlyUses(t *testing.T) {
	t.Parallel()
	p := newShop(t)
	p.Write("pool/pool.go", "package pool\n\nimport \"sync\"\n\nvar buffers sync.Pool\n")
	p.Write("fetch.py", "from requests import Session\n\nclient = Session()\n")
	p.OK("index")
	s := newSession(t, p, "claude", "s")
	shown := s.reply("I changed the timeout. We should always use requests.Session for downloads. " +
		"I decided to use a sync.Pool for buffers because allocation was high.").shown
	clitest.Contains(t, shown, `proposes "We should always use requests.Session for downloads."`, `proposes "I decided to use a sync.Pool`)
	lacks(t, shown, "has no", "I changed")
	clitest.Contains(t, s.reply("We should always call sync.Poll before Service.Refund.").shown, `, but the code has no "sync.Poll" or "Service.Refund".`)
}
