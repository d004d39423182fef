package hook_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

const (
	failingTest = "--- FAIL: TestPlace (0.0%ds)\n    service_test.go:%d: got %d, want 110\nFAIL\nFAIL\texample.com/shop/orders\t0.00%[1]ds\n"
	totalLine   = "\ttotal := cents + tax.Rate(cents)"
)

// TestTwoDays follows one project through sessions of each agent. The days are those of the agent's log.
func TestTwoDays(t *testing.T) {
	forEachAgent(t, func(t *testing.T, p *clitest.Project, agent string) {
		p.OK("budget", "set", "daily", "500k")

		monday := newSession(t, p, agent, "monday")
		clitest.Contains(t, monday.start().context, "main modules", "orders/")
		said := monday.prompt("Add refunds to the orders service. By the way, we decided to use PostgreSQL for order storage, because we need transactions.")
		clitest.Contains(t, said.shown, "remembered the decision", "PostgreSQL", "Undo: ctx-lsp memory forget ")
		monday.spend(time.Now().Add(-24*time.Hour), 450_000)
		monday.edit("orders/service.go", "// Cancel removes an order.", "func Refund() {}\n// Cancel removes an order.")
		monday.reply("I added `Refund`, and its tests are still missing.\n\n" +
			"We decided to always validate refunds with `validateRefundV2()`, because it checks the ledger.\n\nThe Reconcile method settles them.")
		eventually(t, "the structural change is remembered", func() bool { return strings.Contains(p.OK("memory", "list"), "added Refund") })

		// A decision reaches a new session, and an invention does not.
		tuesday := newSession(t, p, agent, "tuesday")
		briefing := tuesday.start().context
		clitest.Contains(t, briefing, "Where the last session left off", "Add refunds", "tests are still missing", "orders/service.go", "PostgreSQL for order storage")
		asked := tuesday.prompt("How do we validate refunds against the ledger?").context
		lacks(t, briefing+asked+p.OK("recall", "validate refunds ledger")+p.OK("context", "validate refunds"), "validateRefundV2", "Reconcile")
		clitest.Contains(t, p.OK("memory", "list", "--all"), "validateRefundV2", "proposed")
		other := newSession(t, p, agent, "other")
		clitest.Contains(t, other.prompt("Which database holds order storage?").context, "PostgreSQL")

		// Its reversal replaces it, also in a session that was given it.
		reversed := tuesday.prompt("We no longer use PostgreSQL for order storage; we decided to use SQLite instead, because the shop runs on one machine.")
		clitest.Contains(t, reversed.shown, "SQLite", "in place of")
		tuesday.reply("Understood.")
		clitest.Contains(t, other.prompt("Go on.").context, "no longer holds", "SQLite")
		later := newSession(t, p, agent, "later")
		known := later.start().context + later.prompt("Which database holds order storage?").context
		clitest.Contains(t, known, "SQLite")
		lacks(t, known, "we need transactions")

		// A loop is caught, at a fifth of the budget.
		line := totalLine
		for round := 1; round <= 5; round++ {
			next := fmt.Sprintf("%s + %d", totalLine, round)
			tuesday.edit("orders/service.go", line, next)
			tuesday.spend(time.Now(), 20_000)
			run := tuesday.shell("go test ./orders", fmt.Sprintf(failingTest, round, 20+round, 110+round), 1)
			if line = next; round < 5 {
				quiet(t, run)
			} else {
				clitest.Contains(t, run.shown, "`Service.Place` (orders/service.go) edited 5 times", `the same test failing ("TestPlace")`, ", $0.")
				clitest.Contains(t, run.context, "sees a loop")
			}
		}

		// The budget warns once, and then stops the run.
		tuesday.spend(time.Now(), 310_000)
		clitest.Contains(t, tuesday.shell("ls", "", 0).shown, "daily budget is at 82%")
		quiet(t, tuesday.shell("ls", "", 0))
		tuesday.spend(time.Now(), 100_000)
		stopped := tuesday.tool("Read", object{"file_path": "go.mod"}, nil)
		clitest.Contains(t, pick(tuesday, stopped.halted, stopped.held, stopped.halted), "ctx-lsp budget raise daily")
		clitest.Contains(t, tuesday.prompt("Keep going.").halted, "ctx-lsp budget raise daily")
		p.OK("budget", "raise", "daily", "1M")
		quiet(t, tuesday.shell("ls", "", 0))
	})
}
