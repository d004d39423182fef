package search

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAnEditedIndexAnswersLikeARebuiltOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("redis cache 缓存 订单 timeout getUser get_user src/a.go postgres database retry zebra zebrra 饕餮 5")
	sentence := func() string {
		return fmt.Sprint(words[random.IntN(len(words))], " ", words[random.IntN(len(words))], " ", words[random.IntN(len(words))])
	}
	answer := func(x *Index, query string) []Hit {
		hits := x.Search(Query{Text: query, Mask: 1, Limit: 100})
		slices.SortFunc(hits, func(a, b Hit) int { return cmp.Compare(a.ID, b.ID) })
		return hits
	}
	edited, docs := New(), map[string]Doc{}
	for step := range 300 {
		switch id := fmt.Sprint("id", random.IntN(25)); random.IntN(5) {
		case 0:
			edited.Remove(id)
			delete(docs, id)
		default:
			docs[id] = Doc{ID: id, Text: sentence(), Facts: Facts{Standing: 1, Class: uint8(1 + random.IntN(2))}}
			edited.Put(docs[id])
		}
		if step%10 != 0 {
			continue
		}
		var revision int64
		if edited, revision = Decode(edited.Encode(int64(step + 1))); revision != int64(step+1) {
			t.Fatalf("step %d came back as revision %d", step, revision)
		}
		rebuilt := New()
		for id := range edited.IDs(AnyClass) {
			rebuilt.Put(docs[id])
		}
		query := sentence()
		if got, want := answer(edited, query), answer(rebuilt, query); edited.Len() != len(docs) || !reflect.DeepEqual(got, want) {
			t.Fatalf("step %d, %q:\n got %v\nwant %v", step, query, got, want)
		}
	}
}

func TestCodeNames(t *testing.T) {
	got := CodeNames("In ./src/app.py:12, e.g. Service.Place and `run` call save(x) or a::b; 见MAX_SIZE。PostgreSQL 3.11 URLs https://example.com/x")
	if want := []string{"src/app.py", "Service.Place", "run", "save", "a::b", "MAX_SIZE"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPeriods(t *testing.T) {
	now := time.Date(2026, 3, 11, 15, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"on 31 July, 2025": "2025-07-31 1", "by July 31st": "2024-07-31 1", "2025-07-31": "2025-07-31 1", "2025年7月的决定": "2025-07-01 31",
		"what changed last week?": "2026-03-02 7", "昨天定了什么": "2026-03-10 1", "we may retry": "", "port 8080": "",
	} {
		got := ""
		for _, p := range periods(text, now, func() []int { return []int{2024} }) {
			got = fmt.Sprint(time.Unix(p.start, 0).UTC().Format(time.DateOnly), " ", (p.end-p.start)/day)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// A snapshot may come from a team's database, so even one with a right checksum must do no harm.
func FuzzSnapshot(f *testing.F) {
	x := New()
	x.Put(Doc{ID: "a", Text: "redis cache 缓存", Session: "s", Keys: []string{"%rule"}, Facts: Facts{Standing: 1, Class: 1}},
		Doc{ID: "b", Text: "which cache?", Session: "s", Facts: Facts{Standing: 1, Class: 2}})
	f.Add(x.Encode(1)[4:])
	f.Add(New().Encode(1)[4:])
	f.Fuzz(func(t *testing.T, body []byte) {
		x, _ := Decode(append(order.AppendUint32(nil, crc32.ChecksumIEEE(body)), body...))
		x.Search(Query{Text: "cache 缓存 redsi in July", Mask: AnyClass, Limit: 5})
		x.Keys("%", AnyClass)
		x.Remove("a")
		x.Put(Doc{ID: "new", Text: "zebra", Facts: Facts{Standing: 1, Class: 1}})
		if again, revision := Decode(x.Encode(7)); revision != 7 || again.Len() != x.Len() || !again.Has("new") {
			t.Errorf("%d memories came back as %d, at revision %d", x.Len(), again.Len(), revision)
		}
	})
}

func FuzzQuery(f *testing.F) {
	f.Add("Service.Place in src/a.go uses C++ 和消息队列", "when did plcae change on 2026年3月?")
	f.Fuzz(func(t *testing.T, text, query string) {
		x := New()
		x.Put(Doc{ID: "a", Text: text, Author: query, Names: []string{query}, Facts: Facts{Standing: 1, Class: 1}})
		Subjects(text)
		for _, hit := range x.Search(Query{Text: query, Mask: 1, Limit: 5}) {
			if !(hit.Meaning+hit.Structure > 0 && hit.Fit >= 0) {
				t.Errorf("got %+v", hit)
			}
		}
	})
}
