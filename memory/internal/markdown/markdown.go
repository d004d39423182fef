// Package markdown reads the documents in which teams already keep what they
// have decided: instruction files for agents, and architecture decision records.
package markdown

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Split separates a document's YAML front matter, if it has any, from its body.
func Split(content []byte) (front, body string, err error) {
	text := textfile.Decode(content)
	if !utf8.ValidString(text) {
		return "", "", errors.New("it is not UTF-8; save it in that encoding")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	lines := strings.Split(strings.TrimLeft(text, " \t\n"), "\n")
	if strings.TrimSpace(lines[0]) == "---" {
		for i := 1; i < len(lines); i++ {
			if strings.TrimSpace(lines[i]) == "---" {
				return strings.Join(lines[1:i], "\n"), strings.Join(lines[i+1:], "\n"), nil
			}
		}
	}
	return "", text, nil
}

// Block is a paragraph, a list item or a table row, on one line.
type Block struct {
	Text string
	// Headings are those that it stands under, outermost first.
	Headings []string
	// Depth is 0 for a paragraph, 1 for a list item or a row, and 2 for an item within an item.
	Depth int
	Code  bool
}

var comments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->`) })

// Blocks returns the blocks of a body in order.
func Blocks(body string) []Block {
	var reader blockReader
	lines := strings.Split(comments().ReplaceAllString(body, ""), "\n")
	for i, line := range lines {
		next := ""
		if i+1 < len(lines) {
			next = strings.TrimSpace(lines[i+1])
		}
		reader.read(line, next)
	}
	return reader.blocks
}

type blockReader struct {
	blocks     []Block
	headings   [6]string
	fenced     bool
	open       bool // the last block may go on
	listIndent int
}

func (r *blockReader) read(line, next string) {
	text := strings.TrimSpace(line)
	marks := len(text) - len(strings.TrimLeft(text, "#"))
	item, listed := speech.CutListMarker(text)
	switch {
	case strings.HasPrefix(text, "```") && strings.Count(text, "```") == 1 || strings.HasPrefix(text, "~~~"):
		r.fenced, r.open = !r.fenced, false
	case r.fenced && text == "":
	case r.fenced && r.open:
		r.blocks[len(r.blocks)-1].Text += "\n" + text
	case r.fenced:
		r.add(Block{Text: text, Code: true})
	case strings.Trim(text, "-=*_|: ") == "":
		r.open = false
	case marks > 0 && marks <= len(r.headings) && strings.HasPrefix(text[marks:], " "):
		r.setHeading(marks, strings.Trim(text, "# "))
	case !listed && !r.open && len(next) >= 3 && strings.Trim(next, "=") == "":
		r.setHeading(1, text)
	case !listed && !r.open && len(next) >= 3 && strings.Trim(next, "-") == "":
		r.setHeading(2, text)
	case text[0] == '|':
		if isHeader := strings.Contains(next, "-") && strings.Trim(next, "|-: ") == ""; !isHeader {
			r.add(Block{Text: strings.Join(strings.Fields(strings.Trim(text, "| ")), " "), Depth: 1})
		}
		r.open = false
	case listed:
		indent, depth := len(line)-len(strings.TrimLeft(line, " \t")), 2
		if len(r.blocks) == 0 || r.blocks[len(r.blocks)-1].Depth == 0 || indent <= r.listIndent {
			r.listIndent, depth = indent, 1
		}
		r.add(Block{Text: item, Depth: depth})
	case r.open:
		last := &r.blocks[len(r.blocks)-1]
		last.Text = speech.Join([]string{last.Text, strings.TrimLeft(text, "> ")})
	default:
		r.add(Block{Text: strings.TrimLeft(text, "> ")})
	}
}

func (r *blockReader) setHeading(level int, text string) {
	r.headings[level-1], r.open = Plain(text), false
	clear(r.headings[level:])
}

func (r *blockReader) add(block Block) {
	for _, heading := range r.headings {
		if heading != "" {
			block.Headings = append(block.Headings, heading)
		}
	}
	r.blocks, r.open = append(r.blocks, block), true
}

var links = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(!?)\[([^\]]*)\]\(([^)\s]*)[^)]*\)`) })

// Plain removes pictures, emphasis and the targets of links.
func Plain(text string) string {
	text = links().ReplaceAllStringFunc(text, func(link string) string {
		if parts := links().FindStringSubmatch(link); parts[1] == "" {
			return parts[2]
		}
		return ""
	})
	pieces := strings.Split(text, "`")
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = strings.ReplaceAll(pieces[i], "**", "")
	}
	return strings.Join(strings.Fields(strings.Join(pieces, "`")), " ")
}

// Instruction is one point of a file such as AGENTS.md.
type Instruction struct {
	Heading, Text string
}

// Instructions returns the points of a body. Sub-items and short commands stay with what they belong to.
func Instructions(body string) []Instruction {
	const maxCodeBytes, maxPointBytes = 400, 2000
	var points []Instruction
	lead, lastHeading := "", ""
	blocks := Blocks(body)
	for i, block := range blocks {
		heading, text := "", Plain(block.Text)
		if len(block.Headings) > 0 {
			heading = block.Headings[len(block.Headings)-1]
		}
		if block.Code {
			text = "`" + strings.ReplaceAll(block.Text, "\n", "`; `") + "`"
		}
		sameSection := heading == lastHeading && len(points) > 0
		if heading != lastHeading || block.Depth == 0 {
			lead = ""
		}
		lastHeading = heading
		introduces := strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
		switch {
		case text == "" || block.Code && len(text) > maxCodeBytes || text[0] == '@' && !strings.Contains(text, " "):
		case sameSection && (block.Code || block.Depth > 1) && len(points[len(points)-1].Text) < maxPointBytes:
			last := &points[len(points)-1]
			if last.Text = strings.TrimRight(last.Text, ":：.。"); block.Code || blocks[i-1].Depth < 2 {
				last.Text += ": " + text
			} else {
				last.Text += "; " + text
			}
		case introduces && block.Depth == 0 && i+1 < len(blocks) && blocks[i+1].Depth == 1:
			lead = text + " " // "Never:" gives each item its sense.
		default:
			points = append(points, Instruction{Heading: heading, Text: speech.Clip(lead+text, maxPointBytes)})
		}
	}
	return points
}
