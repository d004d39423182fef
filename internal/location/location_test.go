package location

import "testing"

func TestSplit(t *testing.T) {
	for suffix, want := range map[string]Lines{
		":12": {12, 12}, ":12:": {12, 12}, ":12:5": {12, 12}, ":12:5:": {12, 12}, ":12:5-9": {12, 12}, "(12)": {12, 12}, "(12,5)": {12, 12},
		"#L12": {12, 12}, ":12-20": {12, 20}, ":12:5-20:1": {12, 20}, "#L12-L20": {12, 20}, "#L12C5-L20C1": {12, 20},
	} {
		for _, file := range []string{"a.go", `C:\src\a-1.go`, "app/(shop)/订单.ts"} {
			if path, lines, ok := Split(file + suffix); path != file || lines != want || !ok {
				t.Errorf("%s%s: got %q, %v, %v", file, suffix, path, lines, ok)
			}
		}
	}
	for _, text := range []string{"", ":12", "a.go", "a.go:", "a.go:Place", "a.go:12:x", "a.go:12-", "Place()", "Cart#12", "a.py::test_1"} {
		if path, _, ok := Split(text); path != text || ok {
			t.Errorf("%s: got %q, %v", text, path, ok)
		}
	}
}
