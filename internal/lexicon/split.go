package lexicon

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// Class says how much a word tells of a text's subject.
type Class byte

// The classes, as the table spells them.
const (
	Stop    Class = 's' // the, 的
	Light   Class = 'l' // use, 问题
	Known   Class = 'k' // any other word of the lexicon
	Unknown Class = 'u'
)

// maxWordBytes leaves out hashes and encoded data.
const maxWordBytes = 80

// Word is an English word, a part of an identifier, or a Chinese word.
type Word struct {
	// Text is in lower case. For Unknown Chinese it is a whole run of
	// characters that start no word of the lexicon.
	Text string
	// Term is the stem in English, and Text in Chinese.
	Term     string
	Class    Class
	Chinese  bool
	Concepts []string
	// InPhrase says that Concepts are those of a phrase, such as "rate limit",
	// which each of its words carries.
	InPhrase bool
}

// Split returns the words of text in order, stop words included. Chinese is
// cut at the longest words that the lexicon knows.
func Split(text string) []Word {
	words := make([]Word, 0, len(text)/5+1)
	for token := range terms.Words(spellSymbols(text)) {
		switch {
		case terms.IsCJK(token):
			words = appendChinese(words, token)
		case len(token) <= maxWordBytes:
			words = appendEnglish(words, token)
		}
	}
	markPhrases(words)
	return words
}

// Inside returns every word of two or more characters that the lexicon knows
// in a run of Chinese, overlapping ones included: 消息队列 holds 消息 and 队列 too.
func Inside(run string) []Word {
	var words []Word
	for start := range run {
		eachChineseWord(run[start:], func(word Word) {
			if utf8.RuneCountInString(word.Text) > 1 {
				words = append(words, word)
			}
		})
	}
	return words
}

// Define describes one lower-case English word.
func Define(text string) Word {
	word := Word{Text: text, Class: Unknown}
	record, found := find(text)
	if !found {
		// Before the stem, which production shares with product.
		if singular, plural := strings.CutSuffix(text, "s"); plural && len(singular) > 2 {
			record, found = find(singular)
		}
	}
	base := word.fill(record)
	if base == "" {
		base = text
	}
	word.Term = terms.Stem(base)
	if !found {
		record, _ = find("~" + word.Term)
		word.fill(record)
	}
	if terms.IsStopWord(text) {
		word.Class = Stop
	}
	return word
}

// fill copies a word's record, if there is one, and returns its base form.
func (w *Word) fill(record string) (base string) {
	if record == "" {
		return ""
	}
	concepts, base, _ := strings.Cut(record[2:], "\t")
	w.Class, w.Concepts = Class(record[0]), splitList(concepts)
	return base
}

// spellSymbols rewrites the names that punctuation would otherwise cut to "c".
func spellSymbols(text string) string {
	if !strings.ContainsAny(text, "+#") {
		return text
	}
	for _, pair := range [...][2]string{{"C++", "cpp"}, {"c++", "cpp"}, {"C#", "csharp"}, {"c#", "csharp"}, {"F#", "fsharp"}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

func appendEnglish(words []Word, token string) []Word {
	if token == "Go" {
		return append(words, Word{Text: "go", Term: "go", Class: Known, Concepts: []string{"golang"}})
	}
	parts := terms.Parts(token)
	if len(parts) > 1 {
		// PostgreSQL, i18n and S3 are one word each.
		if whole := Define(terms.Key(token)); whole.Class == Known && !strings.Contains(token, "_") {
			return append(words, whole)
		}
	}
	for _, part := range parts {
		words = append(words, Define(part))
	}
	return words
}

// markPhrases gives the words of the longest phrase at each place its concepts.
func markPhrases(words []Word) {
	for i := 0; i < len(words)-1; i++ {
		key, last := "~"+words[i].Term, i
		var phrase Word
		for j := i + 1; j < len(words) && !words[j].Chinese && hasPrefix(key+" "); j++ {
			key += " " + words[j].Term
			if record, ok := find(key); ok {
				phrase.fill(record)
				last = j
			}
		}
		if last > i {
			joinPhrase(words[i:last+1], phrase.Concepts)
			i = last
		}
	}
}

func joinPhrase(words []Word, concepts []string) {
	for i := range words {
		word := &words[i]
		if word.Class == Stop {
			continue
		}
		if word.Class == Unknown {
			word.Class = Known
		}
		word.Concepts, word.InPhrase = concepts, true
	}
	if !slices.ContainsFunc(words, func(word Word) bool { return word.Class != Stop }) {
		words[0].Class, words[0].Concepts, words[0].InPhrase = Light, concepts, true
	}
}

func appendChinese(words []Word, run string) []Word {
	unknown := 0 // run[:unknown] starts no known word.
	flush := func() {
		if unknown > 0 {
			words = append(words, Word{Text: run[:unknown], Term: run[:unknown], Class: Unknown, Chinese: true})
		}
	}
	for unknown < len(run) {
		longest := longestWord(run[unknown:])
		if longest.Text == "" {
			_, size := utf8.DecodeRuneInString(run[unknown:])
			unknown += size
			continue
		}
		flush()
		words = append(words, longest)
		run, unknown = run[unknown+len(longest.Text):], 0
	}
	flush()
	return words
}

// longestWord returns the longest word that starts run, unless a shorter one
// leaves a better word to follow: 用户 beats 用, but 表 + 结构体 beats 表结构 + 体.
func longestWord(run string) Word {
	var longest, shorter Word
	eachChineseWord(run, func(word Word) { shorter, longest = longest, word })
	if shorter.Text == "" {
		return longest
	}
	rival, follower := 0, 0
	eachChineseWord(run[len(shorter.Text):], func(word Word) { rival = len(word.Text) })
	eachChineseWord(run[len(longest.Text):], func(word Word) { follower = len(word.Text) })
	if len(shorter.Text)+rival > len(longest.Text)+follower && rival >= len(longest.Text) {
		return shorter
	}
	return longest
}

// eachChineseWord visits the known words that start run, shortest first.
func eachChineseWord(run string, visit func(Word)) {
	for end := 0; end < len(run); {
		_, size := utf8.DecodeRuneInString(run[end:])
		end += size
		line := seek(run[:end])
		if !strings.HasPrefix(line, run[:end]) {
			return
		}
		if line[end] == '\t' {
			word := Word{Text: run[:end], Term: run[:end], Chinese: true}
			word.fill(line[end+1:])
			visit(word)
		}
	}
}
