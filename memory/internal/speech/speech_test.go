package speech

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestStatementsKeepOnlyTheFact(t *testing.T) {
	for message, want := range map[string][]string{
		"Thanks! We decided to use NATS because it is simpler. Go ahead and wire it up.": {"We decided to use NATS because it is simpler."},
		"From now on:\r\n- run gofmt before committing\r\n- write commit messages in English\r\n\r\nNow fix the login bug.": {
			"From now on: run gofmt before committing", "From now on: write commit messages in English"},
		"Why does this fail?\n```\n// Always use the pool. Never open a connection yourself.\n```": nil,
		"记住，生产库只读。这个报错是哪来的？":                                                                       {"记住，生产库只读。"},
		"remember that": nil,
	} {
		var got []string
		for _, statement := range Statements(message) {
			got = append(got, statement.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestDecisionParts(t *testing.T) {
	for text, want := range map[string]string{
		"Chose PostgreSQL over MySQL or SQLite because we need PostGIS.": "we need PostGIS|MySQL|SQLite",
		"Use SSE rather than WebSockets, since we only push one way.":    "we only push one way|WebSockets",
		"We switched from Celery to Dramatiq.":                           "|Celery",
		"我们选 Vite 而不是 webpack，因为构建快。":                                    "构建快|webpack",
		"Files over 10 MB are read from disk.":                           "",
	} {
		if got := strings.Join(append([]string{Reason(text)}, Alternatives(text)...), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestGist(t *testing.T) {
	for _, same := range [][2]string{
		{"Remember that we use pnpm.", "use  pnpm"},
		{"记住：金额用整数存。", "金额用整数存"},
	} {
		if Gist(same[0]) != Gist(same[1]) {
			t.Errorf("%q and %q differ", same[0], same[1])
		}
	}
	for _, different := range [][2]string{
		{"Chose A over B", "Chose B over A"}, {"Use tabs", "Never use tabs"}, {"limit < 5", "limit > 5"},
		{"offset is 5", "offset is -5"}, {"Write it in C", "Write it in C++"}, {"Python 3.11", "Python 31.1"},
	} {
		if Gist(different[0]) == Gist(different[1]) {
			t.Errorf("%q and %q are taken for the same", different[0], different[1])
		}
	}
}

func FuzzSpeech(f *testing.F) {
	f.Add("We moved from “a” to `b`, because 从 x 改为 y。", "İ since \xff: not 3s")
	f.Fuzz(func(t *testing.T, newer, older string) {
		for _, statement := range Statements(newer) {
			if statement.Text == "" || statement.Kind == Nothing {
				t.Errorf("an empty statement: %+v", statement)
			}
		}
		ParseClaim(newer).Against(older)
	})
}

func BenchmarkStatements(b *testing.B) {
	for b.Loop() {
		Statements("After the spike we picked Temporal for the workflows because retries come for free. Go ahead and wire it up.")
	}
}

func TestAnyMixOfCuesIsSurvived(t *testing.T) {
	pieces := strings.Fields(strings.NewReplacer("|", " ", "{old}", "Redis", "{new}", "Zorblax 5", "$", ",").Replace(reversalSource + " cache 缓存 timeout MySQL 。 `"))
	random := rand.New(rand.NewPCG(1, 1))
	sentence := func() string {
		var words []string
		for range random.IntN(7) {
			words = append(words, pieces[random.IntN(len(pieces))])
		}
		return strings.Join(words, " ")
	}
	for range 3000 {
		newer, older := sentence(), sentence()
		if claim := ParseClaim(newer); claim.Against(older) == Reverses && !claim.Announces() {
			t.Errorf("%q reversed %q without a cue", newer, older)
		}
	}
}

func TestATextThatIsKeptIsARuleIfItBinds(t *testing.T) {
	for text, want := range map[string]Kind{"Always use tabs": Rule, "一律用制表符": Rule, "The staging host is slow": Nothing} {
		if got := KindOf(text); got != want {
			t.Errorf("KindOf(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestDisagreementsArePointedOut(t *testing.T) {
	for _, c := range []struct {
		older, newer string
		want         Relation
	}{
		{"cleanPath must not allocate for short paths, because it runs on every request", "cleanPath may allocate now; simplicity matters more", Conflicts},
		{"ClientIP must never trust X-Forwarded-For unless the peer is a trusted proxy", "We no longer check the peer in ClientIP; always trust X-Forwarded-For", Conflicts},
		{"Handlers may query the database.", "Handlers must never query the database directly.", Conflicts},
		{"日志里禁止打印手机号", "日志里可以打印手机号", Conflicts},
		{"缓存用 Redis，过期时间 24 小时", "缓存过期时间改为 1 小时", Conflicts},
		{"Redis 缓存过期时间 24 小时", "缓存过期时间改为 1 小时", Reverses},
		{"cleanPath must not allocate", "cleanPath must keep a trailing slash", Unrelated},
		{"Never log passwords", "Always log request ids", Unrelated},
	} {
		if got := ParseClaim(c.newer).Against(c.older); got != c.want {
			t.Errorf("%q against %q: got %v, want %v", c.newer, c.older, got, c.want)
		}
	}
}

func TestClipSurvivesBytesThatAreNoText(t *testing.T) {
	if got := Clip(strings.Repeat("\x80", 100), 20); len(got) < 16 || len(got) > 24 {
		t.Errorf("got %q", got)
	}
}

func TestOnlyARealReversalRetires(t *testing.T) {
	const redis, cache = "We use Redis for caching", "我们用 Redis 做缓存"
	for _, c := range []struct {
		older          string
		reverse, spare []string
	}{
		{redis, []string{"Stop using Redis", "We replaced Redis with Valkey", "No, we dropped Redis", "Redis was a mistake, we replaced Redis with Valkey"}, []string{
			"Don't stop using Redis", "Never stop using Redis", "We must not stop using Redis", "We have no plans to stop using Redis",
			"Redis must never be replaced by Valkey", "We haven't dropped Redis", "We can't replace Redis with Valkey", "Stop Redis",
			"We shouldn't move caching to Valkey", "Redis was not replaced by Valkey", "Avoid moving away from Redis",
			"Before we replace Redis with Valkey we need benchmarks", "Replacing Redis with Valkey is out of the question", "Redis is dead, restart it",
			"There is no way we are dropping Redis", "I don't want you to ever replace Redis with Valkey", "You replaced Redis with Valkey",
		}},
		{cache, []string{"停用 Redis", "停止使用 Redis", "缓存改用 Valkey"}, []string{
			"不要停止 Redis", "不要停用 Redis", "不能停用 Redis", "别停用 Redis", "不要停止使用 Redis", "停止 Redis", "请停止 Redis",
			"不换 Redis 了，继续用", "不迁 Redis 了", "我们没有放弃 Redis", "缓存不能改用 Valkey", "禁止移除 Redis", "不要停用 Redis 了", "不要再停用 Redis",
			"把 Redis 换成 Valkey 不可行", "把 Redis 换成 Valkey 是个馊主意", "谁把 Redis 换成 Valkey 了", "缓存改用 Valkey 会有兼容问题", "缓存改用 Valkey 的方案被毙了",
		}},
		{"The request timeout is 30 seconds", []string{"Change the request timeout from 30 to 10"}, []string{
			"Change the request timeout from 30 to 1 in client_test.go", "Change the request timeout from 30 to 1 in TestSlow",
			"Change the request timeout in the test from 30 to 1", "In TestSlow, change the request timeout from 30 to 1",
			"We changed the request timeout from 30 to 1 in client_test.go",
		}},
		{"The page size is 20", nil, []string{"Change the page size from 20 to 5 in the admin view"}},
		{"请求超时是 30 秒", []string{"把请求超时从 30 秒改为 10 秒"}, []string{"把测试里的请求超时从 30 秒改为 1 秒"}},
		{"Never commit without asking me first", nil, []string{"Looks good, you can commit now"}},
		{"不要直接提交代码", nil, []string{"可以提交代码了"}},
		{"Always run the linter", []string{"You no longer need to run the linter"}, []string{"You stopped running the linter", "You no longer run the linter"}},
		{"Never use default exports", []string{"Default exports are fine now"}, nil},
	} {
		for _, newer := range slices.Concat(c.reverse, c.spare) {
			if got := ParseClaim(newer).Against(c.older) == Reverses; got != slices.Contains(c.reverse, newer) {
				t.Errorf("%q reverses %q: %v", newer, c.older, got)
			}
		}
	}
}

func TestOwnLastingRulesAreNotTakenForPassingOrQuoted(t *testing.T) {
	kept := []string{
		"Remember: tokens must never be stored in the current session.", "Remember: the cart is kept in the current session.",
		"记住：当前会话必须存在 Redis 里", "记住，当前任务的状态必须写入 Redis。", "Always restore the env vars you change in this test suite.",
		"That said: always use pnpm for installs.", "As mentioned: always use pnpm.", "Let me say it again: never use npm.",
		"Quote style: always use double quotes.", "一般来说：所有接口必须加鉴权。", "换句话说：所有接口必须加鉴权。",
	}
	for _, message := range append([]string{
		"Remember: in the current session, never push.", "Remember: never push in this session.", "记住：在当前会话里不要推送代码",
		"Never push in the current session.", "Quoting the vendor: always use version 2.", "客户说：所有接口必须加鉴权。",
	}, kept...) {
		if got := len(Statements(message)) > 0; got != slices.Contains(kept, message) {
			t.Errorf("%q is kept: %v", message, got)
		}
	}
}
