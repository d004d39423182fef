package speech

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

var (
	//go:embed cues.txt
	cueSource string
	//go:embed reversals.txt
	reversalSource string
	//go:embed standing.txt
	standingSource string
)

// A cue is a phrase with gaps. There is one gap before each literal, and one after the last.
type cue struct {
	literals []string
	gaps     []string // "" or "*", or a name such as "old"
	probe    uint16   // the hash of three of its bytes, which a text must hold to match
}

type cueClass struct {
	name string
	cues []cue
}

var (
	cueClasses      = sync.OnceValue(func() []cueClass { return parseClasses(cueSource) })
	reversalClasses = sync.OnceValue(func() []cueClass { return parseClasses(reversalSource) })
	standingClasses = sync.OnceValue(func() []cueClass { return parseClasses(standingSource) })
)

func parseClasses(source string) []cueClass {
	var classes []cueClass
	for line := range strings.Lines(source) {
		name, phrases, ok := strings.Cut(strings.TrimSpace(line), ": ")
		if !ok || line[0] == '#' {
			continue
		}
		if len(classes) == 0 || classes[len(classes)-1].name != name {
			classes = append(classes, cueClass{name: name})
		}
		class := &classes[len(classes)-1]
		for phrase := range strings.SplitSeq(phrases, ", ") {
			class.cues = appendCues(class.cues, phrase)
		}
	}
	return classes
}

// appendCues appends a cue for each way to read the a|b choices in phrase.
func appendCues(cues []cue, phrase string) []cue {
	before, _, hasChoice := strings.Cut(phrase, "|")
	if !hasChoice {
		return append(cues, parseCue(phrase))
	}
	start := strings.LastIndexByte(before, ' ') + 1
	choices, rest, _ := strings.Cut(phrase[start:], " ")
	for choice := range strings.SplitSeq(choices, "|") {
		cues = appendCues(cues, phrase[:start]+choice+" "+rest)
	}
	return cues
}

func parseCue(phrase string) cue {
	parsed := cue{gaps: []string{""}}
	literal := ""
	flush := func() {
		if literal != "" {
			parsed.literals = append(parsed.literals, literal)
			parsed.gaps = append(parsed.gaps, "")
			literal = ""
		}
	}
	for word := range strings.FieldsSeq(phrase) {
		if word == "*" || word[0] == '{' {
			flush()
			parsed.gaps[len(parsed.gaps)-1] = strings.Trim(word, "{}")
			continue
		}
		if word == "^" || word == "$" {
			word = ","
		}
		if !terms.IsCJK(word) {
			word = " " + word + " "
		}
		literal = strings.ReplaceAll(literal+word, "  ", " ")
	}
	flush()
	first := parsed.literals[0]
	parsed.probe = probeOf(first[max(0, len(first)/2-1):])
	return parsed
}

const probes = 1 << 12

func probeOf(text string) uint16 {
	return uint16((uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16) * 0x9e3779b1 >> 20)
}

// signs returns the classes of cues.txt that text holds.
func (text plain) signs() []string {
	var present [probes]bool
	for i := range len(text) - 2 {
		present[probeOf(string(text[i:]))] = true
	}
	var names []string
	for _, class := range cueClasses() {
		if slices.ContainsFunc(class.cues, func(c cue) bool { return present[c.probe] && c.match(text, nil) }) {
			names = append(names, class.name)
		}
	}
	return names
}

// match finds the literals in order, and tells fill what stands in each gap.
func (c cue) match(text plain, fill func(gap, content string)) bool {
	rest := string(text)
	for i, literal := range c.literals {
		at := strings.Index(rest, literal)
		if at < 0 {
			return false
		}
		if fill != nil {
			fill(c.gaps[i], rest[:at])
		}
		// A space between two literals belongs to both.
		rest = rest[at+len(strings.TrimSuffix(literal, " ")):]
	}
	if fill != nil {
		fill(c.gaps[len(c.literals)], rest)
	}
	return true
}

// first returns the first cue of a class that text holds.
func (text plain) first(name string) (cue, bool) {
	isNamed := func(class cueClass) bool { return class.name == name }
	classes := cueClasses()
	if !slices.ContainsFunc(classes, isNamed) {
		classes = standingClasses()
	}
	if !slices.ContainsFunc(classes, isNamed) {
		classes = reversalClasses()
	}
	for _, cue := range classes[slices.IndexFunc(classes, isNamed)].cues {
		if cue.match(text, nil) {
			return cue, true
		}
	}
	return cue{}, false
}

// has reports whether text holds a cue of any of the classes.
func (text plain) has(names ...string) bool {
	for _, name := range names {
		if _, ok := text.first(name); ok {
			return true
		}
	}
	return false
}

// clauses returns the clauses of text, each in plain form itself.
func (text plain) clauses() []plain {
	var clauses []plain
	for clause := range strings.SplitSeq(string(text), " , ") {
		if clause != "" && clause != " " {
			clauses = append(clauses, plain(" , "+clause+" , "))
		}
	}
	return clauses
}
