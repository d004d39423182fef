package main

import (
	"strings"
	"testing"
)

func TestGenerate(t *testing.T) {
	const source = `{
	"sample_spec": {"input_cost_per_token": "text", "litellm_provider": "one of many"},
	"note": "not a model",
	"gemini/trial": {"litellm_provider": "gemini", "mode": "chat", "input_cost_per_token": 0},
	"embed": {"litellm_provider": "openai", "mode": "embedding", "input_cost_per_token": 1e-7},
	"vertex_ai/claude-x": {"litellm_provider": "vertex_ai-anthropic_models", "mode": "chat", "input_cost_per_token": 9e-6},
	"claude-x": {"litellm_provider": "anthropic", "mode": "chat", "provider_specific_entry": {"fast": 2},
		"input_cost_per_token": 3e-6, "output_cost_per_token": 1.5e-5, "cache_read_input_token_cost": 3e-7,
		"cache_creation_input_token_cost": 3.75e-6,
		"input_cost_per_token_above_200k_tokens": 6e-6, "output_cost_per_token_above_200k_tokens": 2.25e-5}}`
	const want = `claude-x	standard	0	3	15	0.3	3.75	6
claude-x	standard	200000	6	22.5	0.6	7.5	12
claude-x	fast	0	6	30	0.6	7.5	12
claude-x	fast	200000	12	45	1.2	15	24
`
	var out strings.Builder
	if err := generate(&out, []byte(source), "2026-01-02"); err != nil {
		t.Fatal(err)
	}
	if _, got, _ := strings.Cut(out.String(), "cache_write_1h\n"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func FuzzGenerate(f *testing.F) {
	f.Add(`{"a/claude-x":{"litellm_provider":"anthropic","mode":"chat","input_cost_per_token":1e-6,"input_cost_per_token_above_200k_tokens":2e-6}}`)
	f.Add(`{"a\tb\nc":{"litellm_provider":"openai","mode":"chat","input_cost_per_token":1e-6,"output_cost_per_token":-1}}`)
	f.Fuzz(func(t *testing.T, source string) {
		var table strings.Builder
		if generate(&table, []byte(source), "2026-01-01") != nil {
			return
		}
		for line := range strings.Lines(table.String()) {
			if line[0] != '#' && (len(strings.Split(line, "\t")) != 8 || strings.Contains(line, "\t-")) {
				t.Errorf("wrote %q", line)
			}
		}
	})
}
