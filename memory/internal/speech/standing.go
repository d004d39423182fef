package speech

import (
	"slices"
	"strings"
)

// standing returns the sentences of a passage that are the writer's own and meant to last.
func standing(sentences []string) []string {
	var kept []string
	quoting, limited := false, false
	for i, sentence := range sentences {
		flat := flatten(hideQuotes(sentence))
		quoted, runsOn := isQuotation(sentence)
		switch {
		case quoted:
			quoting = runsOn
		case isTemporary(sentence):
			// A bare "Just for today." limits the sentence before it, or else those that follow.
			if isBare(flat) && i == 0 {
				limited = true
			} else if isBare(flat) && len(kept) > 0 && kept[len(kept)-1] == sentences[i-1] {
				kept = kept[:len(kept)-1]
			}
		case !quoting && !limited || flat.has("remember", "onward", "concludes") || hasPrefix(plain(" , "+strings.ToLower(sentence)), "so "):
			kept, quoting, limited = append(kept, sentence), false, false
		}
	}
	return kept
}

// isBare reports whether text holds little but a limit in time.
func isBare(text plain) bool {
	clauses := text.clauses()
	return len(clauses) == 1 && len(contentWords(text)) <= 2 && !directs(text) &&
		(text.has("adverbial") || hasPrefix(text, "this is ", "thats ", "that is ", "today ", "这只", "这条"))
}

func directs(clause plain) bool {
	return clause.has("always", "ban", "must", "constraint", "onward", "cease")
}

// isTemporary reports whether a sentence holds only for this piece of work, or for a while.
func isTemporary(sentence string) bool {
	claim, _ := cutReason(hideQuotes(sentence))
	flat := flatten(claim)
	if !flat.has("session", "current", "interim", "dated") || flat.has("lasting") {
		return false
	}
	deliberate, requested := flat.has("decided", "remember"), flat.has("remember", "onward")
	clauses := flat.clauses()
	for i, clause := range clauses {
		alone := len(contentWords(clause)) == 0 && len(strings.Fields(string(clause))) <= 4 && len(clause) <= 20
		dated := clause.has("dated") && (alone || directs(clause) && !clause.has("onward"))
		tied := clause.has("session") && !clause.has("compound") || clause.has("current") && (!requested || clause.has("adverbial"))
		if !tied && (deliberate || !dated && !clause.has("interim")) {
			continue
		}
		if alone || clause.has("adverbial") && !directs(clause) {
			return true
		}
		// "Skip it this time, but from now on run the linter" has a rule besides.
		others := slices.Delete(slices.Clone(clauses), i, i+1)
		return !slices.ContainsFunc(others, func(other plain) bool {
			lays := other.has("onward") || !directs(clause) && other.has("always", "ban", "norm")
			return lays && len(contentWords(other)) > 0
		})
	}
	return false
}

// isQuotation reports whether a sentence passes on someone else's words without
// quotation marks, and whether they may run on into the next sentence.
func isQuotation(sentence string) (quoted, runsOn bool) {
	sentence = hideQuotes(sentence)
	at, size := indexAny(sentence, ": ", "：")
	if at >= 0 {
		lead, rest := flatten(sentence[:at]), flatten(sentence[at+size:])
		reported := lead.has("reports") || lead.has("source") && lead.has("outsider")
		if reported && !directs(lead) && !lead.has("insider", "idiom", "remember", "decided") {
			// What stands in quotation marks has a known end, and is hidden from the cues.
			quoted = !hasPrefix(rest, "quoted ") && !rest.has("concludes")
			return quoted, quoted
		}
	}
	flat := flatten(sentence)
	clauses := flat.clauses()
	if len(clauses) == 0 || flat.has("concludes", "remember", "insider", "decided") {
		return false, false
	}
	opening := plain(strings.NewReplacer("说明", "", "来说", "").Replace(string(clauses[0])))
	verb, found := opening.first("attributes")
	if !found {
		return false, false
	}
	var speaker plain
	verb.match(opening, func(gap, content string) {
		if gap == "who" {
			speaker = plain(content + " ")
		}
	})
	// "When a user says stop, always stop" and "The error says what failed, never how" are rules.
	isRule := directs(speaker) || speaker.has("every") || hasPrefix(clauses[0], "if ", "when ", "whenever ", "如果", "当")
	followed := len(clauses) > 1 && flatten(sentence).has("onward") && !clauses[0].has("onward")
	return speaker.has("outsider") && !isRule && !followed, false
}
