// Package speech reads what English and Chinese sentences do: whether they lay
// down a rule, report a decision, or take an earlier one back. It works from
// the phrases in cues.txt, with a small classifier behind them.
package speech

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

// Kind is what a statement does.
type Kind int

// The kinds of statement.
const (
	Nothing Kind = iota
	Rule
	Decision
)

// Statement is a part of a message that deserves to outlast its session.
type Statement struct {
	Kind       Kind
	Text       string
	Confidence float64
	// Requested says that the writer asked for it to be kept: "remember", "from now on".
	Requested bool
}

const (
	// A passage is judged as a whole up to this size, and sentence by sentence beyond it.
	maxPassageSentences = 3
	maxPassageBytes     = 500
	// The more sentences a message has, the more chances of a false alarm.
	passageThreshold  = 0.55
	sentenceThreshold = 0.85
	outrightThreshold = 0.3
	// maxSentences bounds the work on a pasted document. People put their own words at its ends.
	maxSentences = 60
)

// Statements returns the rules and decisions in a message.
func Statements(message string) []Statement {
	var passages [][]string
	total := 0
	for _, paragraph := range Paragraphs(message) {
		sentences := Sentences(paragraph)
		passages = append(passages, sentences)
		total += len(sentences)
	}
	var statements []Statement
	seen := 0
	for _, sentences := range passages {
		atEnds := seen < maxSentences/2 || seen+len(sentences) > total-maxSentences/2
		seen += len(sentences)
		if atEnds {
			statements = append(statements, standingStatements(sentences[:min(len(sentences), maxSentences)], total)...)
		}
	}
	return statements
}

// standingStatements looks for time limits and quotations only in the few passages that state something.
func standingStatements(sentences []string, inMessage int) []Statement {
	statements := judgePassage(slices.Clone(sentences), inMessage)
	if len(statements) == 0 {
		return nil
	}
	if own := standing(sentences); len(own) < len(sentences) {
		return judgePassage(own, inMessage)
	}
	return statements
}

// separate returns a statement for each point of a passage that makes several unrelated ones.
func separate(sentences []string) []Statement {
	if len(sentences) < 2 {
		return nil
	}
	var statements []Statement
	var starts []int
	var said words
	for i, sentence := range sentences {
		flat := flatten(sentence)
		statement, content := judge(sentence, passageThreshold), contentWords(flat)
		if statement.Kind == Nothing {
			continue
		}
		if len(starts) == 0 || len(content) >= 2 && len(content.in(said, word.akin)) == 0 && !flat.has("anaphor") {
			statements, starts, said = append(statements, statement), append(starts, i), nil
		}
		said = append(said, content...)
	}
	if len(statements) < 2 {
		return nil
	}
	starts[0], starts = 0, append(starts, len(sentences))
	for i := range statements {
		statements[i].Text = Join(trimChatter(sentences[starts[i]:starts[i+1]]))
	}
	return statements
}

func judgePassage(sentences []string, inMessage int) []Statement {
	sentences = slices.DeleteFunc(sentences, func(sentence string) bool {
		return len(sentence) > 2*maxPassageBytes || IsQuestion(sentence) && !isPoliteRule(sentence)
	})
	whole := Join(sentences)
	if len(sentences) <= maxPassageSentences && len(whole) <= maxPassageBytes {
		threshold := passageThreshold
		if inMessage > 2*maxPassageSentences {
			threshold = sentenceThreshold
		}
		if statement := judge(whole, threshold); statement.Kind != Nothing {
			if points := separate(sentences); points != nil {
				return points
			}
			statement.Text = Join(trimChatter(sentences))
			return []Statement{statement}
		}
		if len(sentences) == 1 || flatten(whole).has("unsure", "hearsay") {
			return nil
		}
	}
	var statements []Statement
	for i, sentence := range sentences {
		if statement := judge(sentence, sentenceThreshold); statement.Kind != Nothing {
			if i+1 < len(sentences) && flatten(sentences[i+1]).has("reason") && judge(sentences[i+1], sentenceThreshold).Kind == Nothing {
				statement.Text = Join(sentences[i : i+2])
			}
			statements = append(statements, statement)
		}
	}
	return statements
}

func judge(text string, threshold float64) Statement {
	flat := flatten(hideQuotes(withoutLookalikes(text)))
	if !saysSomething(text) {
		return Statement{}
	}
	kind, chance := classify(withoutTemporaryThings(text))
	signs := flat.signs()
	has := func(names ...string) bool { return overlap(signs, names) }
	// Without a cue, or beside a complaint, the classifier has to be sure.
	if !has("always", "every", "scope", "must", "ban", "norm", "decided", "process", "shift", "contrast", "reminder") || has("trouble", "past") && !has("reason") {
		threshold = max(threshold, sentenceThreshold)
	}
	// An outright "Always ..." or "As of today, ... must" needs little more.
	isOutright := func(clause plain) bool { return hasPrefix(clause, "always ", "never ") }
	outright := has("always") && slices.ContainsFunc(flat.clauses(), isOutright) && !has("task") || has("must") && flat.has("commences")
	if outright && threshold == passageThreshold && !has("trouble", "past", "passing", "hearsay") {
		threshold = outrightThreshold
	}
	// "No longer" may tell of a choice or of a fault; only other words say which.
	chosen := has("decided", "process", "always", "ban", "must", "norm")
	isFault := !chosen && (has("regression") || has("lapse") && !has("shift", "contrast", "reason"))
	isErrand := has("errand") && !has("always", "every", "scope", "norm")
	switch {
	case has("remember"), has("onward") && !has("unsure"):
		if chance < threshold || !has("decided") {
			kind = Rule
		}
		return Statement{Kind: kind, Text: text, Confidence: 0.95, Requested: true}
	case chance < threshold, isFault, isErrand, has("personal"), has("unsure") && chance < 0.95:
		return Statement{}
	}
	return Statement{Kind: kind, Text: text, Confidence: min(chance, 0.9)}
}

// withoutLookalikes removes the names of features that sound like a request to remember.
func withoutLookalikes(text string) string {
	for _, name := range []string{"记住密码", "记住我功能", "记住我选项", "记住登录", "记住账号"} {
		text = strings.ReplaceAll(text, name, "功能")
	}
	return text
}

// withoutTemporaryThings keeps a rule about temporary files, or one said again, from sounding temporary.
func withoutTemporaryThings(text string) string {
	for _, pair := range [...][2]string{
		{"emporary file", "emp file"}, {"emporary dir", "emp dir"}, {"emporary folder", "emp folder"}, {"emporary table", "emp table"},
		{"临时文件", "文件"}, {"临时目录", "目录"}, {"临时表", "表"}, {"临时变量", "变量"}, {"再说一", "强调一"},
	} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// saysSomething rules out a bare "remember that" or "就这么定了".
func saysSomething(text string) bool {
	content := 0
	for _, word := range lexicon.Split(text) {
		switch word.Class {
		case lexicon.Known, lexicon.Unknown:
			content += 2
		case lexicon.Light:
			content++
		}
	}
	return content >= 3 || content == 2 && isNamedIn(text)
}

func isNamedIn(text string) bool { return slices.ContainsFunc(lexicon.Split(text), isNamed) }

// trimChatter drops the thanks, the work orders and the reports of progress around a statement.
func trimChatter(sentences []string) []string {
	if len(sentences) > 1 && isProgress(sentences[0]) && !flatten(sentences[1]).has("anaphor") && judge(Join(sentences[1:]), passageThreshold).Kind != Nothing {
		return trimChatter(sentences[1:])
	}
	kept := slices.DeleteFunc(slices.Clone(sentences), func(sentence string) bool {
		_, chance := classify(sentence)
		flat := flatten(sentence)
		return chance < 0.2 && !flat.has("remember", "onward", "reason") && (flat.has("request") || !saysSomething(sentence))
	})
	// In "Run make gen. Do that from now on." the order is the rule.
	if len(kept) == 0 || !isNamedIn(Join(kept)) && len(contentWords(flatten(Join(kept)))) < 3 {
		return sentences
	}
	return kept
}

func isProgress(sentence string) bool {
	flat := flatten(sentence)
	return flat.has("progress") && !flat.has("remember", "onward", "reason", "decided", "contrast", "always")
}

// IsQuestion reports whether a sentence asks something, with or without a question mark.
func IsQuestion(sentence string) bool {
	if strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？") {
		return true
	}
	// "What" may open a later clause of a statement, so only the ends count.
	clauses := flatten(hideQuotes(sentence)).clauses()
	if len(clauses) == 0 {
		return false
	}
	return clauses[0].has("question") && !clauses[0].has("decided", "every", "always") || len(clauses) == 1 && clauses[0].has("question") ||
		clauses[len(clauses)-1].has("question") && !flatten(sentence).has("decided", "remember", "onward")
}

// isPoliteRule accepts "Could you use tabs from now on?".
func isPoliteRule(sentence string) bool {
	flat := flatten(hideQuotes(sentence))
	asksPolitely := strings.Contains(string(flat), ", can you ") || strings.Contains(string(flat), ", could you ") || strings.Contains(string(flat), "能不能")
	return asksPolitely && flat.has("onward")
}

// IsRequest reports whether a sentence asks for a piece of work.
func IsRequest(sentence string) bool { return flatten(hideQuotes(sentence)).has("request") }

// KindOf labels a text that is going to be kept in any case.
func KindOf(text string) Kind {
	statement := judge(Clip(text, maxPassageBytes), passageThreshold)
	switch {
	case statement.Kind != Nothing:
		return statement.Kind
	case len(Alternatives(text)) > 0:
		return Decision
	case flatten(hideQuotes(text)).has("always", "ban", "must"):
		return Rule
	}
	return Nothing
}

// Force is how far a sentence binds what follows it: up to 1 for a rule, a
// decision or a constraint, even one for this task alone, and near 0 for chat.
func Force(sentence string) float64 {
	_, force := classify(sentence)
	for _, sign := range flatten(sentence).signs() {
		switch sign {
		case "remember", "onward", "decided", "constraint":
			force = max(force, 0.9)
		case "always", "ban", "must", "norm", "finding":
			force = max(force, 0.6)
		case "contrast", "shift", "reminder":
			force = max(force, 0.3)
		}
	}
	return force
}
