package window

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Excerpts is the default [Compressor]. It quotes the sentences that carry the
// most for their size, so a dense turn is kept whole, a wordy one is cut to its
// points, and chatter is dropped. Code names that it has no room to quote are listed.
type Excerpts struct{}

const (
	namesLabel = "Also named: "
	// namesShare of the budget is kept from the sentences, for the list of names.
	namesShare      = 0.15
	maxExcerptBytes = 400
)

// An excerpt is a sentence, or a line of code or output.
type excerpt struct {
	speaker string
	text    string
	place   int // in the conversation
	machine bool
	task    bool // it is from the request that opened the conversation
	terms   []string
	names   []string
	tokens  int
	worth   float64
}

// Summarize implements [Compressor].
func (Excerpts) Summarize(ctx context.Context, older []Message, budget int, count func(string) int) (string, error) {
	excerpts, listed := split(older)
	holders := map[string]int{}
	for _, e := range excerpts {
		for _, term := range e.terms {
			holders[term]++
		}
	}
	for i := range excerpts {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		e := &excerpts[i]
		e.tokens = count(e.speaker + ": " + e.text + "\n")
		e.worth = e.weigh(holders, excerpts[i+1:]) / math.Sqrt(float64(e.tokens+4))
	}
	// Of equals the later wins, since it may correct the earlier.
	slices.SortFunc(excerpts, func(a, b excerpt) int { return cmp.Or(cmp.Compare(b.worth, a.worth), b.place-a.place) })
	names := rankNames(excerpts, listed)
	reserved := min(int(namesShare*float64(budget)), count(namesLabel+strings.Join(names, ", ")))
	chosen, used := choose(excerpts, budget-reserved)

	var out strings.Builder
	for _, e := range chosen {
		out.WriteString(e.speaker + ": " + e.text + "\n")
	}
	quoted, separator := out.String(), namesLabel
	for _, name := range names {
		if tokens := count(separator + name); used+tokens <= budget && !strings.Contains(quoted, name) {
			out.WriteString(separator + name)
			used, separator = used+tokens, ", "
		}
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

// split returns each different excerpt, at its last place, and the names that an earlier summary listed.
func split(messages []Message) (excerpts []excerpt, listed []string) {
	task := slices.IndexFunc(messages, func(m Message) bool { return m.Role == "user" && !m.IsToolResult() })
	for i, message := range messages {
		first := len(excerpts)
		if message.IsSummary() {
			for line := range strings.SplitSeq(strings.TrimPrefix(message.Content, summaryHeading), "\n") {
				if names, ok := strings.CutPrefix(line, namesLabel); ok {
					listed = strings.Split(names, ", ")
				} else if speaker, text, ok := strings.Cut(line, ": "); ok {
					excerpts = append(excerpts, excerpt{speaker: speaker, text: text, machine: speaker == "tool"})
				}
			}
		} else {
			excerpts = appendExcerpts(excerpts, message)
		}
		if i == task && first < len(excerpts) {
			excerpts[first].task = true
		}
	}
	last := map[string]int{}
	for i := range excerpts {
		excerpts[i].place, last[excerpts[i].text] = i, i
	}
	excerpts = slices.DeleteFunc(excerpts, func(e excerpt) bool { return last[e.text] != e.place })
	for i := range excerpts {
		e := &excerpts[i]
		e.terms, e.names = terms.Of(e.text), search.CodeNames(e.text)
		slices.Sort(e.terms)
		e.terms = slices.Compact(e.terms)
	}
	return excerpts, listed
}

func appendExcerpts(excerpts []excerpt, message Message) []excerpt {
	speaker, fenced := strings.Join(strings.Fields(message.Role), " "), false
	if message.IsToolResult() {
		speaker = "tool"
	}
	for line := range strings.Lines(message.Content) {
		line, _ = speech.CutListMarker(strings.Join(strings.Fields(line), " "))
		if strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 {
			fenced = !fenced
			continue
		}
		machine := fenced || message.IsToolResult() || speech.IsMachineText(line)
		for _, sentence := range speech.Sentences(line) {
			for sentence != "" { // What runs on without a full stop is judged in pieces.
				piece := speech.Clip(sentence, maxExcerptBytes)
				excerpts = append(excerpts, excerpt{speaker: speaker, text: piece, machine: machine})
				if piece == sentence {
					break
				}
				sentence = strings.TrimSpace(sentence[len(strings.TrimSuffix(piece, "…")):])
			}
		}
	}
	return excerpts
}

// weigh says how much is lost without e. holders counts the excerpts that have each term.
func (e excerpt) weigh(holders map[string]int, later []excerpt) float64 {
	// What a conversation says once is news; what it says in every turn is its manner.
	news, figures := 0.0, 0.0
	for _, term := range e.terms {
		news += 1 / float64(holders[term])
		if term[0] <= '9' {
			figures = 1
		}
	}
	freshness := news / float64(max(len(e.terms), 1))
	weight := 0.25*min(news, 8) + (0.5+freshness)*(figures+1.5*math.Sqrt(float64(min(len(e.names), 3))))
	if e.machine {
		weight *= 0.3
	} else if len(e.terms) > 1 {
		weight += (3 + 4*freshness) * speech.Force(e.text)
	}
	if isFailure(e.text) && !e.isResolved(later) {
		weight += 3 + 4*freshness
	}
	if e.task {
		weight += 8
	}
	if e.speaker == "user" {
		weight *= 1.4
	}
	return weight
}

func isFailure(text string) bool {
	lower := strings.ToLower(text)
	if containsAny(lower, " 0 failed", " 0 errors", "no errors", "err != nil", "errors.new", "errorf(", "error handling", ", error)", ") error") {
		return false
	}
	return containsAny(text, "Error", "ERROR", "Exception", "FAIL") || containsAny(lower, "error:", "error ", "panic", "fatal", "fails", "failed", "failing",
		"crash", "segfault", "deadlock", "refused", "denied", "times out", "timed out", "not found", "broken", "报错", "失败", "异常", "崩溃", "死锁")
}

// isResolved reports whether a later excerpt calls the same piece of code mended.
func (e excerpt) isResolved(later []excerpt) bool {
	const horizon = 2000
	return len(e.names) > 0 && slices.ContainsFunc(later[:min(len(later), horizon)], func(other excerpt) bool {
		if !slices.ContainsFunc(other.names, func(name string) bool { return slices.Contains(e.names, name) }) {
			return false
		}
		lower := strings.ToLower(other.text)
		return containsAny(lower, "fixed", "resolved", "passes", "passed", "pass:", "修好", "已修复", "解决了", "通过了") &&
			!containsAny(lower, "not ", "n't", "still", "unresolved", "没", "未", "仍")
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// choose takes the best excerpts that fit, and returns them in the conversation's order.
func choose(ranked []excerpt, budget int) (chosen []excerpt, used int) {
	said := map[string]bool{}
	// An excerpt that mostly repeats the chosen waits for the second round.
	for _, leastNew := range []float64{0.34, 0} {
		ranked = slices.DeleteFunc(ranked, func(e excerpt) bool {
			fresh := 0
			for _, term := range e.terms {
				if !said[term] {
					fresh++
				}
			}
			const keyWorth = 1.2 // A reversal may use all the words of what it reverses.
			repeats := fresh == 0 || float64(fresh) < leastNew*float64(len(e.terms))
			if repeats && e.worth < keyWorth || used+e.tokens > budget {
				return false
			}
			for _, term := range e.terms {
				said[term] = true
			}
			chosen, used = append(chosen, e), used+e.tokens
			return true
		})
	}
	slices.SortFunc(chosen, func(a, b excerpt) int { return a.place - b.place })
	return chosen, used
}

// rankNames puts the names that people and models used before those in output.
func rankNames(ranked []excerpt, listed []string) []string {
	var spoken, paths, printed []string
	for _, e := range ranked {
		for _, name := range e.names {
			switch {
			case !e.machine:
				spoken = append(spoken, name)
			case search.IsPath(name):
				paths = append(paths, name)
			default:
				printed = append(printed, name)
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(spoken, listed, paths, printed), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
