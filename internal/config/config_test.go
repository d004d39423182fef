package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

const example = `memory:
  short_term:
    max_tokens: 8000
    compression_ratio: 0.3
  long_term:
    backend: sqlite            # or postgres, in the user's file
    retrieval:
      semantic_weight: 0.5
      time_weight: 0.3
      structure_weight: 0.2
codemap:
  languages: [python, typescript, go]
  incremental: true
  propagation_depth: 3
metering:
  budget:
    daily: 500000
    per_feature:
      code_review: 200000
  alert_threshold: 0.8
`

func load(t *testing.T, user, project string) (*Config, error) {
	p := clitest.New(t, "")
	p.Write("~/config.yaml", user)
	p.Write(ProjectFile, project)
	return Load(Dirs{Config: p.Home}, p.Root)
}

func TestExampleLoadsHoweverItIsSaved(t *testing.T) {
	want := Default()
	want.Codemap.Languages = []string{"python", "typescript", "go"}
	want.Metering.Budget = Budget{Daily: Limit{Tokens: 500000}, PerFeature: map[string]Limit{"code_review": {Tokens: 200000}}}
	for _, text := range []string{example, "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"), "---\n" + example + "---\n"} {
		for _, files := range [][2]string{{text, ""}, {"# nothing\n", text}} {
			got, err := load(t, files[0], files[1])
			if err != nil {
				t.Fatal(err)
			}
			if got.Files = nil; !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestProjectOnlyTightens(t *testing.T) {
	got, err := load(t,
		"memory: {long_term: {backend: postgres}}\nmetering: {budget: {daily: 1M, per_session: 50k, per_feature: {a: $5, b: $5}}}",
		"memory: {long_term: {backend: sqlite}}\nmetering: {alert_threshold: 1, budget: {daily: $20, per_session: 2M, per_feature: {a: $1, b: }}}")
	if err != nil {
		t.Fatal(err)
	}
	want := Budget{
		Daily:      Limit{Tokens: 1e6, Money: 20e9},
		PerSession: Limit{Tokens: 50e3},
		PerFeature: map[string]Limit{"a": {Money: 1e9}, "b": {Money: 5e9}},
	}
	if !reflect.DeepEqual(got.Metering.Budget, want) || got.Metering.AlertThreshold != 0.8 || got.Memory.LongTerm.Backend != "postgres" {
		t.Errorf("got %+v", got)
	}
}

func TestProjectCannotTurnAFeatureBackOn(t *testing.T) {
	got, err := load(t, "editor: {meter: false}", "editor: {meter: true, hover: false}")
	if want := (Editor{CodeActions: true, CodeLens: true, Diagnostics: true}); err != nil || got.Editor != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFaultsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"codemap:\n  lnaguages: [go]":                                   `:2: codemap: unknown key "lnaguages"; did you mean "languages"?`,
		"codemap:\n  languages:\n  - go\n  - pyton":                     `:4: codemap.languages: unknown value "pyton"; did you mean "python"?`,
		"codemap:\n  languages: go":                                     "want a list",
		"codemap:\n  propagation_depth: 2.5":                            `want a whole number from 0 up to 100, not "2.5"`,
		"codemap:\n  incremental: maybe":                                "want true or false",
		"codemap:\n  incremental:true":                                  "a space after each colon",
		"codemap:\n\tincremental: true":                                 "spaces, not tabs",
		"codemap:\n  incremental:\u00a0true\n  languages: []":           ":3: not valid YAML",
		"metering:\n  alert_threshold: 80":                              "up to 1",
		"metering:\n  alert_threshold: .nan":                            "up to 1",
		"metering:\n  daily: 5":                                         "did you mean metering.budget.daily?",
		"metering:\n  budget:\n    daily: lots":                         `:3: metering.budget.daily: "lots" is not a limit`,
		"memory:\n  long_term:\n    backend: postgres":                  `:3: memory.long_term.backend: "postgres": only the user's`,
		"codemap: {}\ncodemap: {}":                                      `:2: "codemap" is already set on line 1`,
		"editor: {}\n---\neditor: {}":                                   ":3: a second YAML document",
		"codemap: {languages: [" + strings.Repeat("a,", 100_000) + "]}": `unknown value "a"`,
		"? " + strings.Repeat("a", maxScalar+1):                         "longer than 8 KiB",
		"files: [a]":                                                    `unknown key "files"`,
		strings.Repeat("#", maxFileSize+1):                              "larger than 1 MiB",
	} {
		_, err := load(t, "", text)
		if err == nil {
			t.Errorf("%.40q loaded", text)
			continue
		}
		clitest.Contains(t, err.Error(), ProjectFile, want)
	}
}

func TestProjectFileCannotLinkOutside(t *testing.T) {
	p := clitest.New(t, "-- ~/private.yaml --\nhunter2: x\n")
	if err := os.Symlink(p.Path("~/private.yaml"), p.Path(ProjectFile)); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(Dirs{Config: p.Home}, p.Root); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestPlatformDirs(t *testing.T) {
	env := map[string]string{"XDG_CACHE_HOME": "/fast", "XDG_DATA_HOME": "relative"}
	for goos, want := range map[string]string{
		"linux":   "/h/.config/ctx-lsp /h/.local/share/ctx-lsp /fast/ctx-lsp",
		"darwin":  "/h/Library/Application Support/ctx-lsp /h/Library/Application Support/ctx-lsp /fast/ctx-lsp",
		"windows": "/h/AppData/Roaming/ctx-lsp /h/AppData/Local/ctx-lsp /fast/ctx-lsp/cache",
	} {
		d := platformDirs(goos, "/h", func(name string) string { return env[name] })
		if got := filepath.ToSlash(d.Config + " " + d.Data + " " + d.Cache); got != want {
			t.Errorf("%s: got %s", goos, got)
		}
	}
}
