package speech

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// word is a content word, with what the lexicon knows of it.
type word struct {
	lexicon.Word
	number bool
	proper bool // it has a capital in mid-sentence
	// categories holds, for a named choice such as Redis, what it is a choice of.
	categories []string
	// kin holds the broader and related concepts.
	kin []string
}

type words []word

// contentWords returns the words of text that say what it is about.
func contentWords(text plain) words {
	var content words
	var run []string // Plain words wait here, so that the lexicon sees their phrases.
	flush := func() {
		for _, found := range lexicon.Split(strings.Join(run, " ")) {
			if found.Class == lexicon.Known || found.Class == lexicon.Unknown || found.InPhrase || qualifies(found.Text) {
				content = append(content, describe(found))
			}
		}
		run = run[:0]
	}
	for token := range strings.FieldsSeq(string(text)) {
		if digits, ok := numberWord(token); ok {
			token = digits
		}
		if joined := terms.Key(token); joined != token && isNamed(lexicon.Define(joined)) {
			token = joined // snake_case is a choice here, and no identifier.
		}
		unit := strings.TrimLeft(token, "0123456789.:")
		switch known := lexicon.Define(token).Class != lexicon.Unknown; {
		case token == ",":
			flush()
		case isChangeWord(token):
		case unit != token && !known:
			flush()
			content = append(content, word{Word: lexicon.Word{Term: strings.TrimSuffix(token, unit)}, number: true})
			run = append(run, unit)
		case !known && strings.ContainsAny(token, "_./0123456789"):
			flush()
			content = append(content, word{Word: lexicon.Word{Term: terms.Key(token), Class: lexicon.Unknown}})
		default:
			run = append(run, token)
		}
	}
	flush()
	return slices.DeleteFunc(content, func(w word) bool { return isChangeWord(w.Text) })
}

func describe(found lexicon.Word) word {
	described := word{Word: found}
	if digits, ok := numberWord(found.Text); ok {
		return word{Word: lexicon.Word{Term: digits}, number: true}
	}
	for _, name := range found.Concepts {
		concept := lexicon.Lookup(name)
		described.kin = append(append(described.kin, concept.Broader...), concept.Related...)
		for _, parent := range concept.Broader {
			above := lexicon.Lookup(parent)
			described.kin = append(described.kin, above.Broader...)
			if concept.Named {
				described.kin = append(described.kin, above.Related...)
				described.categories = append(append(described.categories, parent), above.Broader...)
			}
		}
	}
	return described
}

func numberWord(text string) (digits string, ok bool) {
	for _, names := range [...]string{"one two three four five six seven eight nine", "一 两 三 四 五 六 七 八 九"} {
		digit := '1'
		for name := range strings.FieldsSeq(names) {
			if name == text {
				return string(digit), true
			}
			digit++
		}
	}
	return "", false
}

// isChangeWord lists the words that announce a change, or pad one, and are no part of its subject.
func isChangeWord(text string) bool {
	switch text {
	case "switched", "switching", "moved", "moving", "moves", "migrated", "migrating", "changed", "changing", "raised", "lowered",
		"bumped", "increased", "reduced", "decreased", "extended", "shortened", "upgraded", "renamed", "dropped", "replaced",
		"longer", "correction", "scratch", "forward", "weve", "well", "were", "ive", "officially", "finally", "entirely", "completely",
		"pushed", "rescheduled", "adjusted", "threshold", "period", "位数", "阈值", "存在", "plain", "self", "standardised", "standardized",
		"doubled", "halved", "tightened", "relaxed", "rewrote", "rewritten", "ported", "converted", "shifted", "stopped", "cancelled",
		"going", "backed", "backs", "powered", "based", "managed", "handled", "written", "built", "lives", "holds", "uses", "using",
		"时间", "期", "迁", "切", "调", "调整", "切换", "正式", "彻底", "全面":
		return true
	}
	return false
}

// qualifies lists the light words that can tell two subjects apart: read timeout, write timeout.
func qualifies(text string) bool {
	switch text {
	case "write", "file", "data", "app", "create", "update", "old", "new", "system", "function", "feature", "call",
		"文件", "数据", "系统", "创建", "更新", "函数":
		return true
	}
	return false
}

// same reports whether two words are one word, or synonyms.
func (w word) same(other word) bool {
	if w.Term == other.Term {
		return true
	}
	// Unknown Chinese is not cut into words, so one run may hold the other.
	if w.Chinese && other.Chinese && w.Class == lexicon.Unknown && other.Class == lexicon.Unknown {
		return utf8.RuneCountInString(w.Term) > 1 && strings.Contains(other.Term, w.Term)
	}
	return overlap(w.Concepts, other.Concepts)
}

// near also accepts a broader, narrower or related word, but never a rival.
func (w word) near(other word) bool {
	return w.same(other) || overlap(w.Concepts, other.kin) || overlap(w.kin, other.Concepts)
}

// rivals reports whether two words are different choices of one thing.
func (w word) rivals(other word) bool {
	return !w.same(other) && overlap(w.categories, other.categories)
}

func (w word) named() bool { return len(w.categories) > 0 }

// isProduct reports whether the word names a technology, or may be one that the lexicon lacks.
func (w word) isProduct() bool {
	return w.isForeign() && !w.isParticiple() || w.isKnownProduct()
}

func (w word) isKnownProduct() bool {
	return w.named() && !w.isMeasure() && !slices.Contains(w.categories, "environment")
}

// akin reports whether two words have any broader or related concept in common.
func (w word) akin(other word) bool { return w.near(other) || overlap(w.kin, other.kin) }

// isForeign reports whether the word may be a product that the lexicon lacks.
func (w word) isForeign() bool {
	first, _ := utf8.DecodeRuneInString(w.Term)
	// The tokenizer's vocabulary doubles as a list of common words.
	return w.Class == lexicon.Unknown && !w.Chinese && unicode.IsLetter(first) && (w.proper || w.Text == "" || tokenest.Exact(" "+w.Text) > 1)
}

// isParticiple reports whether the word is likely the verb of "X is served by Y".
func (w word) isParticiple() bool { return strings.HasSuffix(w.Text, "ed") && !w.named() && !w.proper }

// isMeasure reports whether the word is a unit, such as minutes or MB.
func (w word) isMeasure() bool {
	return overlap(w.categories, []string{"duration", "size", "unit", "currency"}) || w.Chinese && utf8.RuneCountInString(w.Text) == 1 && w.Class == lexicon.Unknown
}

// in returns the words that stand in some relation to one of others.
func (ws words) in(others words, relation func(word, word) bool) words {
	return ws.filter(func(w word) bool { return others.any(func(other word) bool { return relation(w, other) }) })
}

// without returns the words that stand in that relation to none of others.
func (ws words) without(others words, relation func(word, word) bool) words {
	return ws.filter(func(w word) bool { return !others.any(func(other word) bool { return relation(w, other) }) })
}

// upToLastIn cuts off what follows the last word that others have too, if there is one.
func (ws words) upToLastIn(others words) words {
	for i, w := range slices.Backward(ws) {
		if others.any(w.same) {
			return ws[:i+1]
		}
	}
	return ws
}

// markProper notes which of the words text writes with a capital, but for its first.
func (ws words) markProper(text string) {
	for i, w := range ws {
		if !w.Chinese && w.Text != "" && w.Text[0] < utf8.RuneSelf {
			ws[i].proper = strings.LastIndex(text, strings.ToUpper(w.Text[:1])+w.Text[1:]) > 0
		}
	}
}

func (ws words) filter(keep func(word) bool) words {
	return slices.DeleteFunc(slices.Clone(ws), func(w word) bool { return !keep(w) })
}

func (ws words) any(test func(word) bool) bool { return slices.ContainsFunc(ws, test) }

func isNumber(w word) bool { return w.number }

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}
