package config

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestManualCoversEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	all := settings(reflect.TypeFor[Config](), setting{})
	for _, s := range all {
		isSection := slices.ContainsFunc(all, func(other setting) bool { return strings.HasPrefix(other.name, s.name+".") })
		if !isSection && !strings.Contains(string(manual), "`"+s.name+"`") {
			t.Errorf("docs/configuration.md lacks `%s`", s.name)
		}
	}
	for _, block := range strings.Split(string(manual), "```yaml")[1:] {
		example, _, _ := strings.Cut(block, "```")
		if _, err := load(t, example, ""); err != nil {
			t.Errorf("an example does not load: %v", err)
		}
	}
}
