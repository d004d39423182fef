package markdown

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Record is an architecture decision record, in Nygard's or the MADR layout.
type Record struct {
	Title, Decision, Reason, Date string
	Alternatives                  []string
	// Status is "active", "proposed", "superseded" or "rejected".
	Status string
	// SupersededBy and Supersedes hold the names or the numbers of other records.
	SupersededBy, Supersedes []string
}

const (
	maxDecisionBytes = 700
	maxReasonBytes   = 400
)

// ParseRecord reports false for a document that is no decision record.
func ParseRecord(front, body string) (Record, bool) {
	var fields struct{ Title, Status, Date string }
	_ = yaml.Unmarshal([]byte(front), &fields) // Other tools' front matter need not suit us.
	record := Record{Title: fields.Title, Date: fields.Date}
	status := []string{fields.Status}
	var decision, context, other []string
	for _, block := range Blocks(body) {
		if record.Title == "" && len(block.Headings) > 0 {
			record.Title = block.Headings[0]
		}
		text := Plain(block.Text)
		under := func(names ...string) bool {
			return slices.ContainsFunc(block.Headings, func(heading string) bool { return heading != record.Title && startsWithAny(heading, names...) })
		}
		if date := datePattern().FindStringSubmatch(text); date != nil && record.Date == "" {
			record.Date = date[1]
		}
		switch labelled := statusPattern().FindStringSubmatch(strings.ReplaceAll(block.Text, "**", "")); {
		case block.Code || text == "":
		case under("status", "状态"):
			status = append(status, block.Text)
		case labelled != nil && len(block.Headings) <= 1:
			status = append(status, labelled[1])
		case under("consequences", "positive", "negative", "pros and cons", "decision drivers", "后果", "影响"):
		case under("considered", "alternative", "options", "备选", "候选"):
			if block.Depth == 1 && len(record.Alternatives) < 8 {
				record.Alternatives = append(record.Alternatives, speech.Clip(text, 120))
			}
		case under("decision", "proposal", "决策", "决定", "结论"):
			decision = append(decision, text)
		case under("context", "problem", "rationale", "背景", "上下文"):
			context = append(context, text)
		case len(block.Headings) > 0 && !datePattern().MatchString(text):
			other = append(other, text)
		}
	}
	stated := strings.TrimSpace(strings.Join(status, " "))
	if len(decision) == 0 && stated == "" || record.Title == "" {
		return Record{}, false
	}
	if len(decision) == 0 {
		decision = other
	}
	record.Title = numbering().ReplaceAllString(record.Title, "")
	record.Decision = opening(decision, maxDecisionBytes)
	// Some go through the options first, and would be cut off before the choice.
	if choice := slices.IndexFunc(decision, choicePattern().MatchString); choice > 0 && !choicePattern().MatchString(record.Decision) {
		record.Decision = opening(decision[choice:], maxDecisionBytes)
	}
	record.Reason = cmp.Or(speech.Reason(record.Decision), opening(context, maxReasonBytes))
	record.Alternatives = slices.DeleteFunc(record.Alternatives, func(option string) bool {
		return strings.Contains(record.Decision, `"`+option+`"`) // MADR lists the winner too.
	})
	record.readStatus(stated)
	return record, true
}

func (r *Record) readStatus(status string) {
	lower := strings.ToLower(status)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
	}
	switch first := strings.TrimLeft(Plain(lower), "_*`\"~ "); {
	case has("partly", "partially", "in part", "部分"):
		r.Status = "active"
	case startsWithAny(first, "superseded", "superceded", "deprecated", "obsolete", "replaced", "废弃", "已废弃", "已取代", "被"),
		has("superseded by", "superceded by"):
		r.Status = "superseded"
	case startsWithAny(first, "rejected", "declined", "withdrawn", "abandoned", "否决", "已否决", "已拒绝"):
		r.Status = "rejected"
	case startsWithAny(first, "proposed", "pending", "draft", "open", "in review", "under", "提议", "草案", "待定"):
		r.Status = "proposed"
	default:
		r.Status = "active"
	}
	if _, newer, ok := strings.Cut(lower, "ded by"); r.Status == "superseded" && (ok || !has("supersedes")) {
		r.SupersededBy = references(cmp.Or(newer, lower))
	}
	if _, older, ok := strings.Cut(lower, "supersedes"); ok && !has("partly", "partially", "in part") {
		older, _, _ = strings.Cut(older, "ded by")
		older, _, _ = strings.Cut(older, "amend")
		r.Supersedes = references(older)
	}
}

// references returns the files that text links to or, failing that, the numbers in it.
func references(text string) []string {
	var found []string
	for _, link := range links().FindAllStringSubmatch(text, -1) {
		found = append(found, path.Base(link[3]))
	}
	if found == nil {
		found = digits().FindAllString(text, 1)
	}
	return found
}

// Number returns the first number in a record's file name or in a reference to it, or -1.
func Number(name string) int {
	number, err := strconv.Atoi(digits().FindString(path.Base(name)))
	if err != nil {
		return -1
	}
	return number
}

// opening returns as many whole sentences as fit in limit bytes.
func opening(paragraphs []string, limit int) string {
	var kept []string
	for _, paragraph := range paragraphs {
		if last := paragraph[len(paragraph)-1]; last < 0x80 && !strings.ContainsRune(".:!?;,", rune(last)) {
			paragraph += ";"
		}
		for _, sentence := range speech.Sentences(paragraph) {
			if len(kept) > 0 && len(speech.Join(kept))+len(sentence) > limit {
				return speech.Clip(strings.TrimSuffix(speech.Join(kept), ";"), limit)
			}
			kept = append(kept, sentence)
		}
	}
	return speech.Clip(strings.TrimSuffix(speech.Join(kept), ";"), limit)
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(text), prefix) })
}

var (
	datePattern   = pattern(`(?i)(?:date|日期) ?[:：|] ?(\d{4}-\d\d-\d\d)`)
	statusPattern = pattern(`(?i)(?:status|状态) ?[:：|] ?(.+)`)
	numbering     = pattern(`(?i)^(?:ADR[ -]?\d+|\d+[.:)])[\s.:：)-]*`)
	choicePattern = pattern(`(?i)\bwe(?:'ve| have)? (?:will|shall|decided|chose|chosen|agreed|opted|are going)|chosen option|决定|采用`)
	digits        = pattern(`\d+`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}
