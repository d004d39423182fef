package config

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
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
	table, _, _ := strings.Cut(string(manual), "## Directories")
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_]+\\.[a-z_.]+)`").FindAllStringSubmatch(table, -1) {
		if !slices.ContainsFunc(all, func(s setting) bool { return s.name == row[1] }) {
			t.Errorf("docs/configuration.md lists `%s`, which is no setting", row[1])
		}
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	for name, page := range clitest.Manual(t) {
		for _, block := range strings.Split(page, "```yaml")[1:] {
			example, _, _ := strings.Cut(block, "```")
			if _, err := load(t, example, ""); err != nil {
				t.Errorf("%s: an example does not load: %v", name, err)
			}
		}
	}
}
