package analysis

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func locateFixture(t testing.TB) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/locate/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, f := range archive.Files {
		texts[f.Name] = string(f.Data)
	}
	return texts
}

// Each row of the scoreboard holds the rank of the right passage, a line in it, and
// the task. A change of weights that moves a rank has to change the file too.
func TestLocateScoreboard(t *testing.T) {
	_, snap := mapOfTexts(t, locateFixture(t), Options{})
	board, err := os.ReadFile("testdata/locate/scoreboard.txt")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(board)) {
		fields := strings.SplitN(strings.TrimSpace(row), " ", 3)
		file, number, _ := strings.Cut(fields[1], ":")
		line, _ := strconv.Atoi(number)
		matches, err := snap.Locate(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(fields[2]))
		if err != nil || len(matches) == 0 {
			t.Errorf("%s: no matches, error %v", fields[2], err)
			continue
		}
		rank := 1 + slices.IndexFunc(matches, func(m Match) bool { return m.Path == file && m.StartLine <= line && line <= m.EndLine })
		if fmt.Sprint(rank) != fields[0] {
			best := matches[0]
			t.Errorf("rank %d for: %s\tfirst is %s:%d (%s)", rank, row, best.Path, best.StartLine, best.Reason())
		}
	}
}

func TestAFrameFromAnotherVersionPointsAtItsFunction(t *testing.T) {
	_, snap := mapOfTexts(t, locateFixture(t), Options{})
	matches, err := snap.Locate("Error: no match\n    at readTimeout (/app/web/session.ts:2:10)")
	if err != nil || len(matches) == 0 || snap.Symbol(matches[0].Symbol).Name != "readTimeout" || !matches[0].Named {
		t.Fatalf("got %+v, %v", matches, err)
	}
	for _, m := range matches {
		if strings.Contains(m.Reason(), "this line") {
			t.Errorf("%s:%d: %s", m.Path, m.StartLine, m.Reason())
		}
	}
}

func TestATopLevelNameHidesALocalOne(t *testing.T) {
	_, snap := mapOfTexts(t, map[string]string{"a.py": "def outer():\n    def step(): pass\n", "b.py": "def step(): pass\n"}, Options{})
	for name, want := range map[string]string{"step": "b.py", "outer.step": "a.py"} {
		if symbol, err := snap.Resolve(name); symbol.Path != want {
			t.Errorf("%s: got %+v, %v", name, symbol, err)
		}
	}
}

func TestLocateFindsNothingForForeignWords(t *testing.T) {
	_, snap := mapOfTexts(t, locateFixture(t), Options{})
	for _, task := range []string{"", "zebra quagga", "```", "\xff\xfe", "的"} {
		if matches, err := snap.Locate(task); len(matches) > 0 || err != nil {
			t.Errorf("%q: %d matches, error %v", task, len(matches), err)
		}
	}
}

func TestLocateIgnoresLineEndsAndByteOrderMarks(t *testing.T) {
	const task = "Refund fails\n\nCustomers see \"more than was paid\" after `Service.Cancel`"
	describe := func(texts map[string]string, task string) (list []string) {
		_, snap := mapOfTexts(t, texts, Options{})
		matches, err := snap.Locate(task)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range matches {
			list = append(list, fmt.Sprint(m.Path, m.StartLine, m.EndLine, m.Chance, m.Reason()))
		}
		return list
	}
	windows := locateFixture(t)
	for name, text := range windows {
		windows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	want, got := describe(locateFixture(t), task), describe(windows, strings.ReplaceAll(task, "\n", "\r\n"))
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestPassagesCoverEveryLineOnce(t *testing.T) {
	_, snap := mapOfFolder(t, ".", Options{})
	for _, f := range snap.files {
		next := uint32(1)
		for _, p := range f.words.Passages {
			if p.First != next || p.Last < p.First || p.Last-p.First >= 24 {
				t.Errorf("%s: lines %d-%d follow line %d", f.Path, p.First, p.Last, next-1)
			}
			next = p.Last + 1
		}
		if int(next-1) != len(f.facts.Lines) {
			t.Errorf("%s: passages end at line %d of %d", f.Path, next-1, len(f.facts.Lines))
		}
	}
}

func TestTheWordImportDoesNotMatchTheKeyword(t *testing.T) {
	_, snap := mapOfTexts(t, map[string]string{
		"feeds/export.py": "import os\nimport re\nimport sys\nimport json\n\ndef write(feeds):\n    return feeds\n",
		"feeds/read.py":   "def run(path):\n    # Import the subscriptions.\n    return path\n",
	}, Options{})
	if matches, err := snap.Locate("import fails"); err != nil || len(matches) != 1 || matches[0].Path != "feeds/read.py" {
		t.Errorf("got %+v, %v", matches, err)
	}
}
