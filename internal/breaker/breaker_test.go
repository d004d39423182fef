package breaker

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRead(t *testing.T) {
	for output, want := range map[string]string{
		"=== RUN TestA\n    --- FAIL: TestA/empty (0.00s)\nFAIL":                               "TestA/empty",
		"FAILED tests/test_cart.py::TestCart::test_total - assert 1 == 2":                      "TestCart::test_total",
		"FAIL: test_total (tests.CartTest.test_total)\r\n":                                     "test_total",
		"  \x1b[1m● Cart › adds up\x1b[0m\n  ● Console\n":                                      "Cart › adds up",
		" FAIL  src/cart.test.ts > Cart > adds up":                                             "Cart > adds up",
		"not ok 3 - adds up\nnot ok 4 - later # TODO":                                          "adds up",
		"✖ adds up (1.2ms)\n✖ failing tests:":                                                  "adds up",
		"[ERROR] shop.CartTest.total -- Time elapsed: 0.01 s <<< FAILURE!":                     "shop.CartTest.total",
		"CartTest > total() FAILED\n> Task :test FAILED":                                       "CartTest > total()",
		"./cart.go:12:3: undefined: total":                                                     "undefined: total",
		"src/cart.ts(3,1): error TS2304: Cannot find name 'x'.":                                "TS2304: Cannot find name 'x'.",
		"ok  \tshop\t0.1s\n--- PASS: TestFailover (0.00s)\n5 passed, 0 failed\n0 errors found": "",
	} {
		f, failed := Read(output, false)
		if got := strings.Join(slices.Concat(f.Tests, f.Errors), "|"); got != want || failed != (want != "") {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func failing(message string, tests ...string) string {
	return "--- FAIL: " + strings.Join(tests, "\n--- FAIL: ") + "\n  x_test.go:1: " + message
}

func TestLoopsAndProgress(t *testing.T) {
	letters := strings.Split("abcdefghijklmnopqrstuvwxyz", "")
	for name, c := range map[string]struct {
		round func(i int) (edited, output string)
		trips []int
	}{
		"the same failure":       {func(i int) (string, string) { return "Place", failing(fmt.Sprint("got ", i), "A") }, []int{5, 10, 15, 20}},
		"two that alternate":     {func(i int) (string, string) { return "Place", failing("no", letters[i%2]) }, []int{9, 10, 19}},
		"ever new messages":      {func(i int) (string, string) { return "Place", failing(letters[i], "A") }, []int{15}},
		"fewer failures":         {func(i int) (string, string) { return "Place", failing("no", letters[i:]...) }, nil},
		"one test after another": {func(i int) (string, string) { return "Place", failing("no", letters[i/3]) }, nil},
		"an unrelated failure":   {func(i int) (string, string) { return letters[i/2], failing("no", "Flaky") }, nil},
		"ever more passes":       {func(i int) (string, string) { return "Place", fmt.Sprintf("FAILED a.py::old\n1 failed, %d passed", i) }, nil},
		"no edits":               {func(int) (string, string) { return "", failing("no", "A") }, nil},
		"red, then green":        {func(i int) (string, string) { return "Place", []string{"ok", failing("no", "A")}[i%2] }, nil},
	} {
		var b Breaker
		var trips []int
		for i := 1; i <= 20; i++ {
			edited, output := c.round(i)
			if edited != "" {
				b.Edit(edited)
			}
			b.Pass("go build")
			if failure, failed := Read(output, false); !failed {
				b.Pass("go test")
			} else if b.Fail("go test", failure, time.Now(), 5) != nil {
				trips = append(trips, i)
			}
		}
		if !slices.Equal(trips, c.trips) {
			t.Errorf("%s: tripped in rounds %v, want %v", name, trips, c.trips)
		}
	}
}

func TestAPauseEndsALoop(t *testing.T) {
	var b Breaker
	failure, _ := Read(failing("no", "A"), true)
	for hour := range 6 {
		b.Edit("Place")
		if loop := b.Fail("go test", failure, time.Unix(int64(hour)*3600, 0), 2); loop != nil {
			t.Fatalf("got %+v", loop)
		}
	}
}
