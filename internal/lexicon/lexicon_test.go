package lexicon

import (
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"We chose PostgreSQL":     "we chose postgresql:postgresql",
		"rate-limiting in C++":    "rate:rate limit limiting:rate limit in cpp:cpp",
		"products in production":  "products:product in production:production",
		"用户的消息队列":                 "用户:user 的 消息队列:message queue",
		"调用getUser方法":             "调用:call get:get user:user 方法:method",
		"饕餮数据库":                   "饕餮 数据库:database",
		"k8s, i18n and S3 caches": "k8s:kubernetes i18n:i18n and s3:s3 caches:cache",
	} {
		var got []string
		for _, word := range Split(text) {
			got = append(got, strings.Join(append([]string{word.Text}, word.Concepts...), ":"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, strings.Join(got, " "), want)
		}
	}
}

func TestEveryKeyIsFound(t *testing.T) {
	for line := range strings.Lines(table) {
		key, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if got, ok := find(key); !ok || got != want {
			t.Fatalf("%q: got %q", key, got)
		}
	}
	if concept := Lookup("postgresql"); !concept.Named || !slices.Contains(concept.Broader, "relational database") {
		t.Errorf("got %+v", concept)
	}
}

func BenchmarkSplit(b *testing.B) {
	for b.Loop() {
		Split("Background jobs run on Dramatiq because Celery kept losing tasks. 报表查询只能连只读副本，不许打主库。")
	}
}
