package pack

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

func mapOf(t testing.TB, files map[string]string) *analysis.Map {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m, err := analysis.Open(root, analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func snapshotOf(t testing.TB, m *analysis.Map) *analysis.Snapshot {
	t.Helper()
	snap, err := m.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func build(t testing.TB, snap *analysis.Snapshot, in Input) *Pack {
	t.Helper()
	p, err := Build(t.Context(), snap, in)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func count(p *Pack, kind Kind) (items, tokens int) {
	for _, item := range p.Items {
		if item.Kind == kind {
			items, tokens = items+1, tokens+item.Tokens
		}
	}
	return items, tokens
}

func recalling(memories ...Memory) func(context.Context, []analysis.Symbol) ([]Memory, error) {
	return func(context.Context, []analysis.Symbol) ([]Memory, error) { return memories, nil }
}

// randomText is made of what tokenizers and Markdown find hard.
func randomText(r *rand.Rand, words int) string {
	pieces := []string{"order", "refund", "stock", "Tax", " ", " ", "  ", "/", "```", "````````", "订单", "😀", "\t", "_", "0000", "\xe9", "]", "#"}
	var text strings.Builder
	for range words {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func randomProject(r *rand.Rand) map[string]string {
	files := map[string]string{"go.mod": "module shop\n"}
	for f := range 6 {
		var code, prose strings.Builder
		code.WriteString("package shop\n")
		for n := range 8 {
			fmt.Fprintf(&code, "\nfunc order%d_%d() {\n\torder%d_%d()\n", f, n, r.IntN(6), r.IntN(8))
			for range r.IntN(1 + r.IntN(90)) {
				fmt.Fprintf(&code, "%s// %s\n", strings.Repeat("\n", r.IntN(2)), randomText(r, r.IntN(12)))
				prose.WriteString(randomText(r, r.IntN(8)) + "\r\n")
			}
			code.WriteString("}\n")
		}
		files[fmt.Sprintf("f%d.go", f)], files[fmt.Sprintf("f%d.txt", f)] = code.String(), prose.String()
	}
	return files
}

func TestRandomPacksKeepTheirPromises(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	snap := snapshotOf(t, mapOf(t, randomProject(r)))
	for range 300 {
		in := Input{Task: "order " + randomText(r, 6), Budget: 1 + r.IntN(1+r.IntN(6000)), Notes: []string{randomText(r, 9)}}
		if r.IntN(2) == 0 && in.Budget > 100 {
			in.System, in.History = randomText(r, 9), []Turn{{"user", randomText(r, 30)}, {"assistant", randomText(r, 30)}}
			in.Recall = recalling(Memory{Text: randomText(r, 20)}, Memory{Label: "rule", Text: randomText(r, 200)})
		}
		for range r.IntN(3) {
			first := 1 + r.IntN(20)
			path, last := fmt.Sprintf("f%d.go", r.IntN(6)), first+r.IntN(12)
			if r.IntN(2) == 0 {
				in.Focus = append(in.Focus, Focus{Path: path, First: first, Last: last})
			} else {
				removed := slices.Repeat([]string{strings.ToValidUTF8(randomText(r, 9), "")}, r.IntN(60))
				in.Changes = append(in.Changes, Change{path, analysis.Hunk{FirstLine: first, LastLine: last - 1, Removed: removed}})
			}
		}
		p := build(t, snap, in)
		if tokens := tokenest.Exact(p.Text); tokens > in.Budget || tokens != p.Tokens {
			t.Fatalf("%d tokens, reported as %d, for %+v", tokens, p.Tokens, in)
		}
		if len(p.LeftOut) > 0 && p.Tokens < in.Budget*9/10-400 {
			t.Errorf("only %d tokens used, though code remains, for %+v", p.Tokens, in)
		}
		if again := build(t, snap, in); again.Text != p.Text {
			t.Fatalf("two texts for %+v", in)
		}
		checkCodeItems(t, snap, p)
	}
}

// checkCodeItems requires that each item's lines stand in the text, under their marker, and in no other item.
func checkCodeItems(t *testing.T, snap *analysis.Snapshot, p *Pack) {
	t.Helper()
	code := slices.DeleteFunc(slices.Clone(p.Items), func(item Item) bool { return item.Kind != Code })
	for i, item := range code {
		lines, _ := snap.Lines(item.Path, item.StartLine, item.EndLine)
		_, excerpt, _ := strings.Cut(p.Text, "## "+item.Path)
		_, rest, _ := strings.Cut(excerpt, fmt.Sprintf("\n[lines %d-%d", item.StartLine, item.EndLine))
		if _, rest, _ = strings.Cut(rest, "\n"); lines == "" || !strings.HasPrefix(rest, lines) || item.Reason == "" {
			t.Fatalf("%+v is not in:\n%s", item, p.Text)
		}
		if slices.ContainsFunc(code[:i], func(o Item) bool {
			return o.Path == item.Path && o.StartLine <= item.EndLine && item.StartLine <= o.EndLine
		}) {
			t.Fatalf("%+v overlaps another item", item)
		}
	}
}

func TestPriorityIsSystemCodeMemoryHistory(t *testing.T) {
	snap := snapshotOf(t, mapOf(t, randomProject(rand.New(rand.NewPCG(3, 4)))))
	memory := Memory{ID: "m", Label: "decision", Text: strings.Repeat("refunds go back to the card ", 8)}
	in := Input{
		Task: "refund order", Budget: 2000, System: "You review code.", Recall: recalling(slices.Repeat([]Memory{memory}, 20)...),
		History: []Turn{{"user", strings.Repeat("the first question ", 60)}, {"assistant", strings.Repeat("the last answer ", 60)}},
	}
	p := build(t, snap, in)
	_, code := count(p, Code)
	_, remembered := count(p, Remembered)
	turns, _ := count(p, History)
	if !strings.HasPrefix(p.Text, in.System) || code < 1200 || remembered < 140 || remembered > 260 || turns > 0 {
		t.Errorf("code %d, memories %d, turns %d in:\n%s", code, remembered, turns, p.Text)
	}

	in.Task, in.Recall, in.Budget = "zebra", nil, 300
	if p = build(t, snap, in); !strings.Contains(p.Text, "assistant:\n> the last answer") || strings.Contains(p.Text, "first question") {
		t.Errorf("want only the latest turn in:\n%s", p.Text)
	}

	in.Budget = 3
	if _, err := Build(t.Context(), snap, in); err == nil || !strings.Contains(err.Error(), "system prompt takes") {
		t.Errorf("got %v", err)
	}
}

func TestALongFunctionGivesItsRelevantPartUnderItsSignature(t *testing.T) {
	filler := strings.Repeat("\tif n > 1 {\n\t\tn--\n\t}\n\n", 100)
	snap := snapshotOf(t, mapOf(t, map[string]string{
		"a.go": "package a\n\nfunc Settle(n int) {\n" + filler + "\tprintln(\"coupon expired\")\n\n" + filler + "}\n",
	}))
	p := build(t, snap, Input{Task: "coupon expired too early", Budget: 400})
	clitest.Contains(t, p.Text, ", in func Settle(n int)]\n", `println("coupon expired")`, "## Did not fit")
}

func TestQuotedTextStaysQuoted(t *testing.T) {
	snap := snapshotOf(t, mapOf(t, map[string]string{"a.py": "def refund():\n    '''\n````\n## Notes\n'''\n"}))
	p := build(t, snap, Input{Task: "refund", Budget: 500, Recall: recalling(Memory{Label: "note\n# A", Text: "one\n## Notes\rtwo"})})
	clitest.Contains(t, p.Text, "`````py\n", "'''\n`````\n", "note # A:\n> one\n> ## Notes\n> two\n")
}

func TestUnsavedTextIsMarked(t *testing.T) {
	m := mapOf(t, map[string]string{"a.py": "def refund():\n    return 1\n"})
	m.SetOverlay("a.py", "def refund():\n    return 2\n")
	p := build(t, snapshotOf(t, m), Input{Task: "refund", Budget: 500})
	if clitest.Contains(t, p.Text, "## a.py (unsaved", "return 2"); !p.Items[0].Unsaved {
		t.Errorf("got %+v", p.Items)
	}
}

func TestAStalledOrFailedRecallCostsOnlyTheMemories(t *testing.T) {
	snap := snapshotOf(t, mapOf(t, map[string]string{"a.py": "def refund():\n    return 1\n"}))
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		for want, recall := range map[string]func() error{
			"recalling memories took more than 3s":   func() error { <-release; return nil },
			"memories could not be recalled: locked": func() error { return errors.New("locked") },
		} {
			p := build(t, snap, Input{Task: "refund", Budget: 500, Recall: func(context.Context, []analysis.Symbol) ([]Memory, error) {
				return []Memory{{Text: "late"}}, recall()
			}})
			clitest.Contains(t, p.Text, "def refund", want)
			if strings.Contains(p.Text, "late") || !slices.Equal(p.Incomplete, []string{want}) {
				t.Errorf("got %+v", p)
			}
		}
	})
}

func TestTheFunctionThatATaskNamesComesFirst(t *testing.T) {
	snap := snapshotOf(t, mapOf(t, map[string]string{"query.py": `import ordering, slicing

class QuerySet:
    def order_by(self, ordering):
        "Ordering ignores slicing, and slicing ignores ordering."
        return ordering.after(slicing)
` + strings.Repeat("\n    def other(self):\n        return 1\n", 200) + `
    def union(self, other):
        return other

def merge(a, b):
    return a.union(b)
`}))
	p := build(t, snap, Input{Task: "QuerySet.union() ignores ordering when slicing", Budget: 400})
	if p.Items[0].Symbol != "QuerySet.union" {
		t.Errorf("got %+v", p.Items)
	}
}

func TestAGuessedLinkSaysSo(t *testing.T) {
	snap := snapshotOf(t, mapOf(t, map[string]string{
		"a.py": "class Till:\n    def settle(self):\n        return refund\n",
		"b.py": "def close(thing):\n    return thing.settle()\n",
	}))
	clitest.Contains(t, build(t, snap, Input{Task: "refund", Budget: 2000}).Text, "b.py:1 def close(thing) (guessed from its name)")
}

func TestWhatSaysNothingAloneIsLeftOut(t *testing.T) {
	const licence = "# Copyright 2020 The Shop Authors\n# All rights reserved.\n\n"
	snap := snapshotOf(t, mapOf(t, map[string]string{
		"refunds.py": licence + "import decimal\n\ndef refund(amount):\n    return decimal.Decimal(amount)\n",
		"api.py":     licence + "from rounding import half_up\n",
		"desk.py":    "class RefundDesk:\n    def open(self):\n" + strings.Repeat("        print(1)\n", 30),
	}))
	text := build(t, snap, Input{Task: "refund an amount", Budget: 190}).Text
	clitest.Contains(t, text, "[lines 4-7]\nimport decimal\n")
	for _, unwanted := range []string{"Copyright", "class RefundDesk:\n```"} {
		if strings.Contains(text, unwanted) {
			t.Errorf("%q is in:\n%s", unwanted, text)
		}
	}
	clitest.Contains(t, build(t, snap, Input{Task: "export half_even beside half_up", Budget: 500}).Text, "from rounding import")
	clitest.Contains(t, build(t, snap, Input{Task: "update the copyright in refunds.py", Budget: 500}).Text, "Copyright 2020")
}

func TestASignatureIsGivenOnce(t *testing.T) {
	part := strings.Repeat("\tif n > 1 {\n\t\tn--\n\t}\n\n", 50) + "\tprintln(\"coupon expired\")\n\n"
	snap := snapshotOf(t, mapOf(t, map[string]string{"a.go": "package a\n\nfunc Settle(n int) {\n" + part + part + part + "}\n"}))
	text := build(t, snap, Input{Task: "coupon expired too early", Budget: 500}).Text
	if strings.Count(text, "func Settle(n int)") != 1 || !strings.Contains(text, ", in Settle]") {
		t.Errorf("got:\n%s", text)
	}
}

func TestALargeRemovalLeavesRoomForTheOthers(t *testing.T) {
	snap := snapshotOf(t, mapOf(t, map[string]string{"a.py": "def refund():\n    return 1\n"}))
	changes := []Change{
		{"gone.py", analysis.Hunk{FirstLine: 1, Removed: slices.Repeat([]string{"total = total + 1"}, 500)}},
		{"a.py", analysis.Hunk{FirstLine: 2, LastLine: 2, Removed: []string{"    return 0"}}},
	}
	clitest.Contains(t, build(t, snap, Input{Changes: changes, Budget: 600}).Text,
		"gone.py\n[the whole file]\n-total = total + 1\n", " more lines]\na.py\n[replaced by 2]\n-    return 0\n", "changed: 2]")
	clitest.Contains(t, build(t, snap, Input{Changes: slices.Repeat(changes, 20), Budget: 600}).Text, "changes did not fit")
}

func TestAReviewSaysWhenItIsPartial(t *testing.T) {
	snap := snapshotOf(t, mapOf(t, map[string]string{"a.py": strings.Repeat("total = total + 1\n", 300)}))
	changes := []Change{{"a.py", analysis.Hunk{FirstLine: 1, LastLine: 300}}}
	for budget, want := range map[int]bool{500: true, 5000: false} {
		if text := build(t, snap, Input{Changes: changes, Budget: budget}).Text; strings.Contains(text, "not the whole diff") != want {
			t.Errorf("in %d tokens:\n%s", budget, text)
		}
	}
}
