package rank

import "testing"

func FuzzParse(f *testing.F) {
	f.Add("`Order.place()` fails: 订单超时getUserById\n  File \"a/b.py\", line 3, in f\n\tat a.B.c(B.java:7)\n```\np.f(0x1)\n\t/p/x.go:1 +0x1\nx.go:1:2 C++ a::b\n```")
	f.Fuzz(func(t *testing.T, task string) {
		for _, term := range Parse(task).Terms {
			if term.Text == "" || !(term.All >= 0) {
				t.Errorf("got the term %+v", term)
			}
		}
	})
}
