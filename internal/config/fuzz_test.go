package config

import (
	"reflect"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

func FuzzProjectFile(f *testing.F) {
	f.Add("codemap:\n  languages: [go]\nmetering:\n  budget:\n    daily: $5\n    per_feature: {review: 2M}\n")
	f.Add("metering: &a {budget: *a, <<: *a, webhook: x}\n---\n? [a]\n: !!binary b\n")
	f.Add("memory: {long_term: {backend: postgres, embedder: {url: x}}}\npostgres: {url: x} # note\n")
	f.Fuzz(func(t *testing.T, text string) {
		reach := func(c *Config) []any {
			return []any{c.Metering.Webhook, c.Memory.LongTerm.Backend, c.Memory.LongTerm.Embedder, c.Postgres, c.Proxy, c.Ask}
		}
		c := Default()
		if c.applyProject(ProjectFile, []byte(text)) == nil && !reflect.DeepEqual(reach(c), reach(Default())) {
			t.Errorf("a project set %+v", reach(c))
		}
		if edited, err := withValue(text, []string{"metering", "budget", "daily"}, "7M"); err == nil && len(edited) == 0 {
			t.Error("an edit emptied the file")
		}
	})
}

// FuzzUserFile holds that setting one value changes no other.
func FuzzUserFile(f *testing.F) {
	f.Add("# mine\nask: {model: 'a', url: \"http://localhost\"}\nmetering:\n  person: |\n    Ada\n  budget: # why\n    daily: $5\n")
	f.Add("metering:\r\n  prices:\r\n    m: &p {input: 1, output: $2}\r\n    n: *p\r\nservice: {hosts: [a], projects: {a: /a}}")
	f.Add("---\n# nothing\n")
	f.Fuzz(func(t *testing.T, text string) {
		want, got := Default(), Default()
		if decode("", []byte(text), want) != nil {
			return
		}
		want.Metering.Options()
		edited, err := withValue(textfile.Decode([]byte(text)), []string{"metering", "budget", "daily"}, "7M")
		if err != nil || decode("", edited, got) != nil {
			return // The file is left as it is.
		}
		if want.Metering.Budget.Daily = (Limit{Tokens: 7e6}); !reflect.DeepEqual(got, want) {
			t.Errorf("became %q, which reads as %+v", edited, got)
		}
	})
}
