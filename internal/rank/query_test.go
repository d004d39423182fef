package rank

import (
	"slices"
	"strings"
	"testing"
)

func TestPlacesInTraces(t *testing.T) {
	for task, want := range map[string][]Place{
		"File \"/a/outer.py\", line 3, in f\nFile \"/a/inner.py\", line 9, in g": {{"/a/inner.py", 9}, {"/a/outer.py", 3}},
		"at com.shop.Cart$Line.add(Cart.java:7)":                                 {{"com/shop/Cart.java", 7}},
		"at total (C:\\app\\src\\cart.ts:12:5)":                                  {{"/app/src/cart.ts", 12}},
		"\t/home/ada/shop/cart.go:40 +0x1d":                                      {{"/home/ada/shop/cart.go", 40}},
		"https://example.com/blob/v1/lib/cart.js#L8-L9":                          {{"//example.com/blob/v1/lib/cart.js", 8}},
		"The fault is in cart.go.":                                               {{"cart.go", 0}},
		"请修改cart.go文件":                                                           {{"cart.go", 0}},
		"请修改shop/cart.go文件":                                                      {{"shop/cart.go", 0}},
		"see 订单/服务.py:3":                                                         {{"订单/服务.py", 3}},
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

func TestALongTaskKeepsItsStartAndItsEnd(t *testing.T) {
	q := Parse("Refund fails\n" + strings.Repeat("noise in the log\n", 50_000) + "at cart.go:40")
	if !slices.Contains(q.Places, Place{"cart.go", 40}) || !slices.ContainsFunc(q.Terms, func(t Term) bool { return t.Text == "refund" && t.Title > 0 }) {
		t.Errorf("got %+v", q)
	}
}
