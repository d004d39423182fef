package rank

import (
	"slices"
	"strings"
	"testing"
)

func TestPlacesInTraces(t *testing.T) {
	for task, want := range map[string][]Place{
		"File \"/a/outer.py\", line 3, in <module>\nFile \"/a/inner.py\", line 9, in g":                {{"/a/inner.py", 9, "g"}, {"/a/outer.py", 3, ""}},
		"at com.shop.Cart$Line.add(Cart.java:7)":                                                       {{"com/shop/Cart.java", 7, "add"}},
		"at com.shop.Cart.lambda$add$0(Cart.java:7)":                                                   {{"com/shop/Cart.java", 7, "add"}},
		"at async Cart.total [as sum] (C:\\app\\src\\cart.ts:12:5)":                                    {{"/app/src/cart.ts", 12, "total"}},
		"at /app/src/cart.ts:12:5":                                                                     {{"/app/src/cart.ts", 12, ""}},
		"example.com/shop.(*Cart[...]).Add.func1({0x1, 0x2})\r\n\t/home/ada/shop/cart.go:40 +0x1d\r\n": {{"/home/ada/shop/cart.go", 40, "Add"}},
		"\t/home/ada/shop/cart.go:40 +0x1d":                                                            {{"/home/ada/shop/cart.go", 40, ""}},
		"https://example.com/blob/v1/lib/cart.js#L8-L9":                                                {{"//example.com/blob/v1/lib/cart.js", 8, ""}},
		"The fault is in cart.go.":                                                                     {{"cart.go", 0, ""}},
		"请修改cart.go文件":                                                                                 {{"cart.go", 0, ""}},
		"请修改shop/cart.go文件":                                                                            {{"shop/cart.go", 0, ""}},
		"see 订单/服务.py:3":                                                                               {{"订单/服务.py", 3, ""}},
	} {
		got := Parse(task).Places
		if !slices.Equal(slices.DeleteFunc(slices.Clone(got), func(p Place) bool { return !slices.Contains(want, p) }), want) {
			t.Errorf("%s: got %v, want %v", task, got, want)
		}
	}
}

func TestTitleAndSubjectOutweighTheRest(t *testing.T) {
	q := Parse("Fix refund\n\n<!-- hint -->The invoice is wrong.\n- [x] checked\n```\noutput\n```\nhttps://example.com/link")
	weights := map[string]float32{}
	for _, term := range q.Terms {
		weights[term.Text] = term.All
	}
	if !slices.IsSorted([]float32{weights["wrong"], weights["output"], weights["invoic"], weights["refund"]}) || weights["fix"] >= weights["invoic"] {
		t.Errorf("weights %v", weights)
	}
	if weights["hint"]+weights["check"]+weights["link"] > 0 {
		t.Errorf("a form's text or a link counts: %v", weights)
	}
}

func TestATraceCountsByItsMessageAndItsFunctions(t *testing.T) {
	const trace = "Traceback (most recent call last):\n  File \"/srv/billing/tax.py\", line 3, in rate\n    return table[country]\nKeyError: spain\n"
	q := Parse(trace)
	inTitle := map[string]bool{}
	for _, term := range q.Terms {
		inTitle[term.Text] = term.Title > 0
	}
	for term, want := range map[string]string{"spain": "title", "rate": "body", "countri": "body", "srv": "", "bill": "", "recent": ""} {
		if title, found := inTitle[term]; found != (want != "") || title != (want == "title") {
			t.Errorf("%s: want it in %q, got %v", term, want, inTitle)
		}
	}
	if report := "Tax is wrong\n" + strings.Repeat("The rate comes from the wrong table. ", 6) + "\n"; !q.OnlyTrace || Parse(report+trace).OnlyTrace {
		t.Error("a bare trace and a report that holds one are not told apart")
	}
}

func TestProseIsNoFrame(t *testing.T) {
	for _, line := range []string{
		"at checkout (after login) the cart is empty", "at 10:30 the refund job stops", "goroutine leak in the cart",
		"at cart.go:40 the total is wrong", `File "a.py", line 3, in rate KeyError: spain`, "see shop/cart.go:40",
	} {
		if _, ok := readFrame(line, ""); ok {
			t.Errorf("%q is read as a frame", line)
		}
	}
}

func TestALongTaskKeepsItsStartAndItsEnd(t *testing.T) {
	q := Parse("Refund fails\n" + strings.Repeat("noise in the log\n", 50_000) + "at cart.go:40")
	if !slices.Contains(q.Places, Place{Path: "cart.go", Line: 40}) || !slices.ContainsFunc(q.Terms, func(t Term) bool { return t.Text == "refund" && t.Title > 0 }) {
		t.Errorf("got %+v", q)
	}
}
