package lexicon

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

var update = flag.Bool("update", false, "rewrite table.tsv from the files under source/")

// TestTableIsCurrent compiles source/, whose lines take these forms:
//
//	english, synonyms = 中文 同义词 > broader, concepts ~ related, concepts
//	category < choice|alias|别名, choice
//	stop: words         light: words         forms: base other other, base other
func TestTableIsCurrent(t *testing.T) {
	paths, _ := filepath.Glob("source/*.txt")
	var lines []string
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.Split(strings.ReplaceAll(string(content), "\r", ""), "\n")...)
	}
	compiled := compile(t, lines)
	if *update {
		if err := os.WriteFile("table.tsv", []byte(compiled), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if compiled != table {
		t.Fatal("table.tsv is stale; run go generate ./internal/lexicon")
	}
}

type compiler struct {
	t        *testing.T
	concepts map[string]*Concept
	meanings map[string][]string // word or phrase -> concept names
	classes  map[string]Class
	bases    map[string]string
}

func compile(t *testing.T, lines []string) string {
	c := compiler{t, map[string]*Concept{}, map[string][]string{}, map[string]Class{}, map[string]string{}}
	var categories, definitions []string
	everyday := false
	for _, line := range lines {
		switch kind, rest, _ := strings.Cut(line, ": "); {
		case line == "":
		case line[0] == '#':
			everyday = strings.HasPrefix(line, "# Everyday")
		case kind == "stop" || kind == "light":
			for word := range strings.FieldsSeq(strings.ReplaceAll(rest, ",", " ")) {
				c.classes[word] = Class(kind[0])
			}
		case kind == "forms":
			for _, forms := range list(rest) {
				words := strings.Fields(forms)
				for _, form := range words[1:] {
					c.bases[form] = words[0]
				}
			}
		case strings.Contains(line, " < "):
			categories = append(categories, line)
		default:
			definitions = append(definitions, line)
			head, _, _ := strings.Cut(line, " ~ ")
			head, _, _ = strings.Cut(head, " > ")
			english, chinese, _ := strings.Cut(head, " = ")
			name := c.define(append(list(english), strings.Fields(chinese)...))
			c.concepts[name].Everyday = everyday
		}
	}
	for _, line := range categories {
		category, choices, _ := strings.Cut(line, " < ")
		parent := c.resolve(category)
		for _, choice := range list(choices) {
			name := c.define(strings.Split(choice, "|"))
			c.concepts[name].Named = true
			c.narrow(parent, name)
		}
	}
	for _, line := range definitions {
		c.link(line)
	}
	return c.render()
}

func (c *compiler) define(words []string) (name string) {
	name = words[0]
	if c.concepts[name] == nil {
		c.concepts[name] = &Concept{}
	}
	for _, word := range words {
		c.meanings[word] = appendNew(c.meanings[word], name)
		if !terms.IsCJK(word) {
			c.concepts[name].English = appendNew(c.concepts[name].English, word)
		}
	}
	return name
}

func (c *compiler) link(line string) {
	head, related, _ := strings.Cut(line, " ~ ")
	head, broader, _ := strings.Cut(head, " > ")
	head, _, _ = strings.Cut(head, " = ")
	name := list(head)[0]
	for _, word := range list(broader) {
		c.narrow(c.resolve(word), name)
	}
	for _, word := range list(related) {
		if other := c.resolve(word); other != name {
			c.concepts[name].Related = appendNew(c.concepts[name].Related, other)
			c.concepts[other].Related = appendNew(c.concepts[other].Related, name)
		}
	}
}

func (c *compiler) narrow(parent, child string) {
	c.concepts[parent].Narrower = appendNew(c.concepts[parent].Narrower, child)
	c.concepts[child].Broader = appendNew(c.concepts[child].Broader, parent)
}

func (c *compiler) resolve(word string) string {
	if c.concepts[word] != nil {
		return word
	}
	if len(c.meanings[word]) != 1 {
		c.t.Fatalf("%q must name one concept, but names %q", word, c.meanings[word])
	}
	return c.meanings[word][0]
}

func (c *compiler) render() string {
	records := map[string]string{}
	for name, concept := range c.concepts {
		sort := ""
		if concept.Named {
			sort = "named"
		} else if concept.Everyday {
			sort = "everyday"
		}
		records["#"+name] = strings.Join([]string{sort, join(concept.English), join(concept.Broader), join(concept.Narrower), join(concept.Related)}, "\t")
	}
	words := slices.Concat(slices.Collect(maps.Keys(c.meanings)), slices.Collect(maps.Keys(c.classes)), slices.Collect(maps.Keys(c.bases)))
	// Longest first, so that the shortest word is left with the stem they share.
	slices.SortFunc(words, func(a, b string) int {
		return strings.Compare(fmt.Sprintf("%03d%s", len(b), b), fmt.Sprintf("%03d%s", len(a), a))
	})
	for _, word := range words {
		class, meanings, base := c.classes[word], c.meanings[word], c.bases[word]
		if class == 0 {
			class = c.classes[base]
		}
		if class == 0 {
			class = Known
		}
		if meanings == nil {
			meanings = c.meanings[base]
		}
		record := string(class) + "\t" + join(meanings)
		if !strings.Contains(word, " ") {
			records[word] = strings.TrimSuffix(record+"\t"+base, "\t")
		}
		if !terms.IsCJK(word) && class != Stop && base == "" {
			records["~"+c.stems(word)] = record
		}
	}
	var out strings.Builder
	for _, key := range slices.Sorted(maps.Keys(records)) {
		out.WriteString(key + "\t" + records[key] + "\n")
	}
	return out.String()
}

func (c *compiler) stems(phrase string) string {
	words := strings.Fields(phrase)
	for i, word := range words {
		if base := c.bases[word]; base != "" {
			word = base
		}
		words[i] = terms.Stem(word)
	}
	return strings.Join(words, " ")
}

func list(text string) []string {
	return splitList(strings.ReplaceAll(strings.TrimSpace(text), ", ", ","))
}

func join(names []string) string { return strings.Join(names, ",") }

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
