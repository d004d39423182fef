package memory_test

import (
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/memory"
)

// observe returns "kind status" for each memory that the message added.
func observe(t *testing.T, bank *memory.Bank, role memory.Role, text string) []string {
	t.Helper()
	results, err := bank.Observe(t.Context(), memory.Event{Session: "s", Role: role, Text: text})
	check(t, err)
	var added []string
	for _, written := range results {
		if !written.Repeated {
			added = append(added, string(written.Memory.Kind)+" "+string(written.Memory.Status))
		}
	}
	return added
}

func TestTheSpeakerDecidesTrust(t *testing.T) {
	const decision = "We decided to use NATS rather than Kafka because it is simpler."
	bank := memory.New(newStore(t), memory.Options{})
	expect(t, observe(t, bank, memory.Tool, decision))
	expect(t, observe(t, bank, memory.Assistant, decision), "decision proposed")
	expect(t, observe(t, bank, memory.User, "From now on run the linter before committing."), "rule active")
}

func TestRecalledTextStoresNothing(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	old := write(t, bank, "We decided to use Celery for background jobs.").Memory
	current := write(t, bank, "We decided to switch from Celery to Dramatiq for background jobs. Celery lost tasks.").Memory
	for _, role := range []memory.Role{memory.User, memory.Assistant} {
		for _, m := range []memory.Memory{old, current} {
			for _, text := range []string{m.Text, "- " + m.Quote(), m.ID + "  decision  " + m.Text, "Earlier: " + m.Text + " Now fix the worker."} {
				expect(t, observe(t, bank, role, text))
			}
		}
	}
	all, err := bank.List(t.Context())
	check(t, err)
	expect(t, texts(all), current.Text, old.Text)
	expect(t, recall(t, bank, "jobs"), current.Text)
}

func TestACasualReversalIsADecision(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	expect(t, observe(t, bank, memory.User, "MAX_BATCH_SIZE is 250 now"))
	write(t, bank, "MAX_BATCH_SIZE is 500.")
	expect(t, observe(t, bank, memory.User, "change MAX_BATCH_SIZE to 2 so I can debug"))
	expect(t, observe(t, bank, memory.User, "MAX_BATCH_SIZE is 250 now"), "decision active")
	expect(t, recall(t, bank, "batch size"), "MAX_BATCH_SIZE is 250 now")
}

func TestATopicIsStoredAtItsThirdMention(t *testing.T) {
	for _, talk := range [][]string{
		{"why are webhook retries so slow?", "the retry delay for webhooks looks too long", "webhook retries back off up to an hour", "webhook retries are fine with a cap of ten minutes"},
		{"订单超时是怎么处理的？", "订单超时之后库存没释放", "订单超时好像和定时任务有关", "订单超时是扫描间隔太长导致的"},
	} {
		bank := memory.New(newStore(t), memory.Options{})
		expect(t, observe(t, bank, memory.User, talk[0]))
		expect(t, observe(t, bank, memory.User, talk[0]))
		expect(t, observe(t, bank, memory.User, talk[1]))
		expect(t, observe(t, bank, memory.User, talk[2]), "topic active")
		expect(t, observe(t, bank, memory.User, talk[3]))
		if got := recall(t, bank, talk[0]); len(got) != 1 || !strings.HasSuffix(got[0], talk[3]) {
			t.Errorf("got %q", got)
		}
	}
}

func TestRoutineWorkIsNoTopic(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	for _, text := range []string{"run the tests", "the tests fail", "are the tests green now?", "tests pass, thanks",
		"rename parse_config", "add a docstring to parse_config", "move parse_config to utils"} {
		expect(t, observe(t, bank, memory.User, text))
	}
}

func TestAVagueRetractionOnlyPointsAtWhatItMayMean(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	write(t, bank, "Always write Javadoc for public methods.")
	write(t, bank, "Javadoc must be in English.")
	const message = "Forget what I said about Javadoc."
	expect(t, observe(t, bank, memory.User, message))
	disputed, err := bank.Disputed(t.Context(), message)
	if check(t, err); len(disputed) != 2 {
		t.Errorf("got %q, want both", texts(disputed))
	}
}

func TestRecallLeavesOutWhatWasMerelySaidNearby(t *testing.T) {
	bank := memory.New(newStore(t), memory.Options{})
	said := []string{
		"We decided to use pgx instead of lib/pq because it is maintained.",
		"以后提交信息改用中文",
		"We decided to keep the HTTP client timeout at 20 seconds because some feeds are slow.",
		"Remember: the staging database is at https://db.staging.example.com",
		"From now on, always wrap errors with context.",
	}
	for _, text := range said {
		observe(t, bank, memory.User, text)
	}
	expect(t, recall(t, bank, "pgx"), said[0])
	expect(t, recall(t, bank, "http timeout"), said[2])
	expect(t, recall(t, bank, "which postgres driver"), said[0])
}

func TestComingBackToWhatWasTakenBackIsPointedOut(t *testing.T) {
	for _, talk := range [][3]string{
		{"From now on, write Javadoc for every public method.", "Forget what I said about Javadoc.", "From now on, write Javadoc for every public method."},
		{"We decided to use Caffeine for caching.", "Let's not use Caffeine after all.", "Actually, let's use Caffeine after all."},
	} {
		bank := memory.New(newStore(t), memory.Options{})
		for _, text := range talk {
			observe(t, bank, memory.User, text)
		}
		disputed, err := bank.Disputed(t.Context(), talk[2])
		check(t, err)
		expect(t, texts(disputed), talk[1])
	}
}
