package analysis

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestUndoingTheHunksGivesTheFormerText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	randomLines := func() (lines []string) {
		for range r.IntN(30) {
			lines = append(lines, []string{"", "}", "+++ b", "@@ -1 +1 @@", "-", "订单", strings.Repeat("x", r.IntN(40))}[r.IntN(7)])
		}
		return append(lines, "end")
	}
	for range 100 {
		then, now := randomLines(), randomLines()
		_, snap := mapOfTexts(t, map[string]string{"a.txt": strings.Join(now, "\r\n")}, Options{})
		diff, err := snap.Compare(t.Context(), map[string]*string{"a.txt": new(strings.Join(then, "\n") + "\n")})
		if err != nil {
			t.Fatal(err)
		}
		hunks, err := diff.Hunks("a.txt", "a.txt")
		undone := slices.Clone(now)
		for _, h := range slices.Backward(hunks) {
			undone = slices.Replace(undone, h.FirstLine-1, h.LastLine, h.Removed...)
		}
		if err != nil || !slices.Equal(undone, then) {
			t.Fatalf("from %q to %q: %v, %v", then, now, hunks, err)
		}
	}
}
