package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

const transcript = "~/.claude/projects/-app/s.jsonl"

// loggedReply costs $0.45 on Sonnet: 100k tokens in at $3 a million, and 10k out at $15.
func loggedReply(id, model, dir string, at time.Time) string {
	const line = `{"type":"assistant","timestamp":%q,"sessionId":"session-one","cwd":%q,` +
		`"message":{"id":%q,"model":"%s","usage":{"input_tokens":100000,"output_tokens":10000}}}` + "\n"
	return fmt.Sprintf(line, at.UTC().Format(time.RFC3339), dir, id, model)
}

func wantStatus(t *testing.T, r clitest.Result, status int, stderr ...string) {
	t.Helper()
	if r.Status != status {
		t.Errorf("exit status %d, want %d: %s", r.Status, status, r.Stderr)
	}
	clitest.Contains(t, r.Stderr, stderr...)
}

func TestUsage(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- web/a.txt --\n")
	clitest.Contains(t, p.OK("usage"), "No usage yet")
	p.Commit()
	p.Git("remote", "add", "origin", "https://user:token@example.com/team/shop.git")
	late := time.Date(2026, 6, 1, 23, 30, 0, 0, time.UTC)
	p.Write(transcript, loggedReply("a", "claude-sonnet-4-6", p.Path("web"), late)+
		loggedReply("b", `=<img src=x>\u001b[2J`, "", late)+loggedReply("c", "claude-sonnet-4-6", "", time.Now())+"torn\n")

	var report struct{ Rows []map[string]any }
	p.JSON(&report, "usage", "--by", "day,project,model", "--since", "2026-06-02", "--until", "2026-06-02", "--tz", "Asia/Shanghai", "--project", ".")
	var got []string
	for _, row := range report.Rows {
		got = append(got, fmt.Sprintln(row["day"], row["project"], row["requests"], row["input"], row["cost_usd"]))
	}
	if want := "2026-06-02 example.com/team/shop 1 100000 0.45\n2026-06-02 example.com/team/shop 1 100000 <nil>\n"; strings.Join(got, "") != want {
		t.Errorf("got %q, want %q", got, want)
	}

	clitest.Contains(t, p.OK("usage"), "Today", "$0.45", "session-", "API-equivalent", "Skipped 1 torn")
	clitest.Contains(t, p.OK("usage", "--by", "model", "--session", "sess"), "unpriced", "$0.90+", `\x1b[2J`, "metering.prices")
	clitest.Contains(t, p.OK("usage", "--by", "model", "--csv"), "claude-sonnet-4-6,2,200000,0,0,20000,0.9,0,0", "'=<img")
	page := p.OK("usage", "--html", "--since", "2026-06", "--until", "2026-06", "--by", "model")
	if clitest.Contains(t, page, "&lt;img src=x&gt;", "Cost by day", "$0.45"); strings.Contains(page, "<img") || strings.Contains(page, "<script") {
		t.Error("the page holds markup from a log")
	}

	clitest.Contains(t, p.OK("usage", "--model", "Sonnet", "--agent", "claude-code"),
		`No request in that period has the model "Sonnet"; requests have claude-sonnet-4-6.`, `the agent "claude-code"; requests have claude.`)
	for _, since := range []string{"24h", "1w"} {
		clitest.Contains(t, p.OK("usage", "--by", "agent", "--since", since, "--csv"), "claude,1,")
	}
	wantStatus(t, p.Run("usage", "--by", "colour"), 2, "choose from day")
	wantStatus(t, p.Run("usage", "--since", "2026-13-01"), 2, "not a date")
	wantStatus(t, p.Run("usage", "--tz", "Mars/Base"), 2, "not a time zone")
	wantStatus(t, p.Run("usage", "--csv", "--json"), 2)
}

func TestBudgetCommands(t *testing.T) {
	t.Parallel()
	const settings = "~/.config/ctx-lsp/config.yaml"
	p := clitest.New(t, "-- "+settings+" --\n# mine\ncodemap:\n  incremental: true # fast\n")
	p.Write(transcript, loggedReply("a", "claude-sonnet-4-6", "/app", time.Now()))
	p.OK("budget", "set", "daily", "0.50usd")
	clitest.Contains(t, p.Read(settings), "# mine", "# fast", "daily: 0.50usd")

	wantStatus(t, p.Run("budget"), 0, "The daily budget is at 90% ($0.45 of $0.50).")
	if again := p.Run("budget", "check"); again.Stderr != "" || again.Status != 0 {
		t.Errorf("the second look gave %+v", again)
	}
	input := `{"session_id":"session-one","model":{"display_name":"Sonnet"},"context_window":{"used_percentage":43.2},` +
		`"rate_limits":{"five_hour":{"used_percentage":23.5,"resets_at":"soon"},"seven_day":null},"more":1}`
	clitest.Contains(t, p.RunInput(input, "statusline").Stdout, "Sonnet · session $0.45 · today $0.45 · ⚠ daily budget 90% · context 43% · 5h 24%\n")

	p.Write(transcript, p.Read(transcript)+loggedReply("b", "claude-sonnet-4-6", "/app", time.Now()))
	clitest.Contains(t, p.RunInput("garbage", "statusline").Stdout, "today $0.90 · ✖ daily budget 180%")
	wantStatus(t, p.Run("budget", "check"), 3, "ctx-lsp budget raise daily")
	p.OK("budget", "raise", "--once")
	p.OK("budget", "check")
	wantStatus(t, p.Run("budget", "check"), 3)
	clitest.Contains(t, p.OK("budget", "raise", "$1", "--for", "2h"), "$0.90 of $1.50", "raised by $1.00")
	p.OK("budget", "check")

	clitest.Contains(t, p.OK("budget", "raise", "off"), "Ended 1 raise of the daily budget.", "$0.90 of $0.50")
	wantStatus(t, p.Run("budget", "check"), 3)
	p.OK("budget", "raise", "500usd")
	clitest.Contains(t, p.OK("budget", "set", "daily", "0.60usd"), "That ends 1 raise.", "$0.90 of $0.60")
	clitest.Contains(t, p.OK("budget", "set", "feature:chta", "1M"), `No request in the last 30 days has the feature "chta"; requests have chat.`)
	p.OK("budget", "set", "feature:chta", "off")

	wantStatus(t, p.Run("budget", "set", "daily", "0"), 2, "write off", "in quotes")
	wantStatus(t, p.Run("budget", "set", "weekly", "1M"), 2, "feature:NAME")
	wantStatus(t, p.Run("budget", "raise", "feature:none"), 1, "no limit to raise")
	p.OK("budget", "set", "daily", "off")
	clitest.Contains(t, p.OK("budget"), "No limit is set")
}

func TestFeatureTagAndSessionBudget(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- .ctx-lsp.yaml --\nmetering: {budget: {per_session: 100k}}\n")
	p.Write(transcript, loggedReply("a", "claude-sonnet-4-6", "/app", time.Now()))
	for _, command := range []string{"usage", "budget"} {
		clitest.Contains(t, p.OK(command), "session:session-one", "110k of 100k tokens")
	}
	p.Env = append(p.Env, "CTX_LSP_FEATURE=结账")
	clitest.Contains(t, p.RunInput(`{"session_id":"session-one"}`, "statusline").Stdout, "✖ session budget 110%")
	clitest.Contains(t, p.OK("usage", "--by", "feature,task", "--csv"), "结账,chat,1,")
	wantStatus(t, p.Run("budget", "check", "--session", "session-one"), 3, "budget raise session:session-one")
	p.OK("budget", "raise", "session:session-one")
	p.OK("budget", "check", "--session", "session-one")
}

func TestPricesInSettings(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "")
	p.Write(transcript, loggedReply("a", "house-7b", "/app", time.Now()))
	clitest.Contains(t, p.OK("statusline"), "today 110k tokens")
	p.Write("~/.config/ctx-lsp/config.yaml", "metering:\n  prices:\n    house-7b: {input: 1, output: $10}\n")
	clitest.Contains(t, p.OK("statusline"), "today $0.20")
	p.Write("~/.config/ctx-lsp/config.yaml", "metering:\n  prices:\n    house-7b: {input: 1}\n")
	wantStatus(t, p.Run("usage"), 1, "config.yaml:3", "both input and output")
	p.Write("~/.config/ctx-lsp/config.yaml", "")
	p.Write(".ctx-lsp.yaml", "metering:\n  webhook: http://127.0.0.1:1/\n")
	wantStatus(t, p.Run("usage"), 1, "only the user's")
}

func TestTokens(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "")
	p.Write("a.txt", "\ufeffHello, world!")
	r := p.RunInput("hello", "tokens", "a.txt", "missing", "-")
	if wantStatus(t, r, 1, "missing"); r.Stdout != "4\ta.txt\n1\t-\n" {
		t.Errorf("got %q", r.Stdout)
	}
}
