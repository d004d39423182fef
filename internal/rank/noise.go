package rank

import "strings"

// withoutComments drops the HTML comments in which issue templates give instructions.
func withoutComments(task string) string {
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(task, "<!--")
		_, after, closed := strings.Cut(rest, "-->")
		if !opened || !closed {
			return kept.String() + task
		}
		kept.WriteString(before)
		task = after
	}
}

// withoutLinks drops web addresses. [findPlaces] has read the paths in them.
func withoutLinks(line string) string {
	if !strings.Contains(line, "://") {
		return line
	}
	fields := strings.Fields(line)
	for i, field := range fields {
		if at := strings.Index(field, "http"); at >= 0 && strings.Contains(field[at:], "://") {
			fields[i] = field[:at]
		}
	}
	return strings.Join(fields, " ")
}

// isTemplate reports whether a line is an issue form's own text: a check box, or a heading such as "Steps to reproduce".
func isTemplate(line string) bool {
	for _, box := range []string{"- [ ]", "- [x]", "- [X]", "* [ ]", "* [x]"} {
		if strings.HasPrefix(line, box) {
			return true
		}
	}
	heading := strings.HasPrefix(line, "##") || strings.HasPrefix(line, "**") && strings.HasSuffix(strings.TrimRight(line, ":"), "**")
	return heading && len(line) < 60 && !strings.Contains(line, "`")
}

// isFiller reports whether a lower-case word tells of reporting or changing, and not of what is to change.
func isFiller(word string) bool {
	switch word {
	case "about", "above", "actual", "actually", "add", "added", "adding", "adds", "after", "again", "all", "allow", "allows", "already",
		"also", "always", "another", "any", "anything", "avoid", "based", "because", "before", "behavior", "behaviour", "believe", "below",
		"better", "both", "breaks", "broken", "bug", "bugs", "can", "cannot", "case", "cases", "cause", "caused", "causes",
		"change", "changed", "changes", "chore", "code", "commit", "correct", "correctly", "current", "currently", "describe",
		"description", "didn", "different", "doesn", "doing", "don", "done", "due", "either", "else", "ensure", "etc", "even",
		"example", "expect", "expected", "fail", "failing", "fails", "feat", "feature", "fine", "fix", "fixed", "fixes", "fixing",
		"following", "found", "get", "gets", "getting", "github", "give", "given", "gives", "good", "got", "great", "happen",
		"happens", "has", "having", "hello", "here", "hi", "how", "however", "implement", "improve", "incorrect", "incorrectly",
		"instead", "isn", "issue", "issues", "just", "know", "let", "like", "likely", "ll", "look", "looks", "make", "makes",
		"making", "many", "may", "maybe", "might", "minor", "more", "most", "much", "must", "need", "needed", "needs", "new",
		"nice", "no", "not", "note", "now", "one", "only", "other", "out", "please", "possible", "pr", "probably", "problem",
		"proper", "properly", "provide", "rather", "re", "really", "refactor", "related", "remove", "removed", "repro",
		"reproduce", "result", "results", "same", "see", "seem", "seems", "should", "shouldn", "similar", "simple", "simplify",
		"since", "solution", "some", "something", "steps", "still", "support", "sure", "test", "tests", "thank", "thanks", "thing",
		"things", "think", "though", "too", "tried", "try", "trying", "two", "unexpected", "up", "update", "updated", "use", "used",
		"useful", "uses", "using", "ve", "very", "via", "want", "way", "well", "when", "where", "whether", "while", "without",
		"won", "work", "working", "works", "wrong", "yes", "yet":
		return true
	}
	return false
}
