package config

import (
	"reflect"
	"testing"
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
