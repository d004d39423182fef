package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/ctx-lsp/ctx-lsp/internal/jsonlimit"
)

// A document is JSON, perhaps with comments, that is edited without moving any other byte.
type document struct {
	root            hujson.Value
	newline, indent string
}

func parseDocument(text []byte) (*document, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if err := jsonlimit.Check(text, math.MaxInt); err != nil { // The parser has no limit on its stack.
		return nil, err
	}
	root, err := hujson.Parse(text)
	// The parser wants a line end after a last comment, and a value after mere comments.
	for _, ending := range []string{"", "{}" + newlineOf(text)} {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			if mended, stillErr := hujson.Parse(slices.Concat(text, []byte(newlineOf(text)+ending))); stillErr == nil {
				root, err = mended, nil
			}
		}
	}
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	d := &document{root: root, newline: newlineOf(text), indent: "  "}
	if len(object.Members) > 0 {
		if _, space := splitExtra(object.Members[0].Name.BeforeExtra); bytes.ContainsRune(space, '\n') {
			d.indent = strings.TrimLeft(string(space), "\r\n")
		}
	}
	return d, nil
}

func newlineOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// A node is a value in a document. One that is missing has a nil value, and reads as empty.
type node struct {
	*document
	value *hujson.Value
	depth int
}

func (d *document) top() node { return node{d, &d.root, 0} }

func (n node) object() *hujson.Object {
	if n.value == nil {
		return nil
	}
	object, _ := n.value.Value.(*hujson.Object)
	return object
}

func (n node) array() *hujson.Array {
	if n.value == nil {
		return nil
	}
	array, _ := n.value.Value.(*hujson.Array)
	return array
}

// indexesOf returns the members of a name, starting with the last, which is the one that counts.
func (n node) indexesOf(name string) (indexes []int) {
	if object := n.object(); object != nil {
		for i, member := range slices.Backward(object.Members) {
			if member.Name.Value.(hujson.Literal).String() == name {
				indexes = append(indexes, i)
			}
		}
	}
	return indexes
}

func (n node) get(name string) node {
	child := node{n.document, nil, n.depth + 1}
	if indexes := n.indexesOf(name); len(indexes) > 0 {
		child.value = &n.object().Members[indexes[0]].Value
	}
	return child
}

func (n node) members() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		object := n.object()
		for i := 0; object != nil && i < len(object.Members); i++ {
			member := &object.Members[i]
			if !yield(member.Name.Value.(hujson.Literal).String(), node{n.document, &member.Value, n.depth + 1}) {
				return
			}
		}
	}
}

func (n node) elements() (elements []node) {
	if array := n.array(); array != nil {
		for i := range array.Elements {
			elements = append(elements, node{n.document, &array.Elements[i], n.depth + 1})
		}
	}
	return elements
}

// json returns the value with no spaces or comments.
func (n node) json() []byte {
	if n.value == nil {
		return nil
	}
	plain := n.value.Clone()
	plain.Minimize()
	return plain.Pack()
}

func (n node) text() (text string) {
	_ = json.Unmarshal(n.json(), &text) // What is no string reads as empty.
	return text
}

// ensure returns the member of a name, which it adds if need be as empty: {} or [].
func (n node) ensure(name, empty string) (node, error) {
	if len(n.indexesOf(name)) > 1 { // Taking the last away would bring the first to life.
		return n, fmt.Errorf("%q is set twice; keep one", name)
	}
	if child := n.get(name); child.value == nil || child.value.Value.Kind() == 'n' {
		n.set(name, json.RawMessage(empty))
	}
	child := n.get(name)
	if byte(child.value.Value.Kind()) != empty[0] {
		return child, fmt.Errorf("%q should be written with %s", name, empty)
	}
	return child, nil
}

// set gives an object's member a value.
func (n node) set(name string, value any) {
	if child := n.get(name); child.value != nil {
		child.value.Value = n.encode(value, false)
		return
	}
	object := n.object()
	var last *hujson.Value
	if count := len(object.Members); count > 0 {
		last = &object.Members[count-1].Value
	}
	before, added := n.makeRoom(&object.AfterExtra, last, value)
	added.BeforeExtra = hujson.Extra(" ")
	object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.String(name)}, Value: added})
}

// push adds an element to an array.
func (n node) push(value any) {
	array := n.array()
	var last *hujson.Value
	if count := len(array.Elements); count > 0 {
		last = &array.Elements[count-1]
	}
	before, added := n.makeRoom(&array.AfterExtra, last, value)
	added.BeforeExtra = before
	array.Elements = append(array.Elements, added)
}

// makeRoom returns a new last entry and what goes before it. Comments at the end stay with the entry that they follow.
func (n node) makeRoom(closing *hujson.Extra, last *hujson.Value, value any) (before hujson.Extra, added hujson.Value) {
	comments, space := splitExtra(*closing)
	inline := last != nil && !bytes.ContainsRune(space, '\n')
	added.Value = n.encode(value, inline)
	if last != nil && last.AfterExtra != nil {
		added.AfterExtra = hujson.Extra{} // This is how a trailing comma is kept.
	}
	if inline {
		return nil, added
	}
	if *closing = space; !bytes.ContainsRune(space, '\n') {
		*closing = hujson.Extra(n.newline + strings.Repeat(n.indent, n.depth))
	}
	return slices.Concat(comments, hujson.Extra(n.newline+strings.Repeat(n.indent, n.depth+1))), added
}

// splitExtra cuts what stands between two tokens at its last line end, unless that lies in a comment.
func splitExtra(extra hujson.Extra) (comments, space hujson.Extra) {
	at := len(bytes.TrimRight(extra, " \t\r\n"))
	if i := bytes.LastIndexByte(extra[at:], '\n'); i >= 0 {
		at = len(bytes.TrimSuffix(extra[:at+i], []byte("\r")))
	}
	return extra[:at:at], extra[at:]
}

func (n node) encode(value any, inline bool) hujson.ValueTrimmed {
	text := compact(value)
	if !inline {
		var indented bytes.Buffer
		_ = json.Indent(&indented, text, strings.Repeat(n.indent, n.depth+1), n.indent) // compact made it valid.
		text = bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(n.newline))
	}
	parsed, _ := hujson.Parse(text)
	return parsed.Value
}

// compact is for this package's own values, which always encode.
func compact(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}

// remove deletes an object's member or an array's element, and keeps the comments before it.
func (n node) remove(i int) {
	var starts, values []*hujson.Value
	var closing *hujson.Extra
	if object := n.object(); object != nil {
		for j := range object.Members {
			starts, values = append(starts, &object.Members[j].Name), append(values, &object.Members[j].Value)
		}
		closing = &object.AfterExtra
		defer func() { object.Members = slices.Delete(object.Members, i, i+1) }()
	} else {
		array := n.array()
		for j := range array.Elements {
			starts = append(starts, &array.Elements[j])
		}
		values, closing = starts, &array.AfterExtra
		defer func() { array.Elements = slices.Delete(array.Elements, i, i+1) }()
	}
	next := closing
	if i+1 < len(starts) {
		next = &starts[i+1].BeforeExtra
	}
	comments, space := splitExtra(starts[i].BeforeExtra)
	if next == closing && i > 0 {
		// The entry before becomes the last, with a trailing comma only if this one had one.
		if last := values[i-1]; values[i].AfterExtra == nil {
			comments, last.AfterExtra = slices.Concat(last.AfterExtra, comments), nil
		} else if last.AfterExtra == nil {
			last.AfterExtra = hujson.Extra{}
		}
	}
	lastLine := comments[bytes.LastIndexByte(comments, '\n')+1:]
	if bytes.Contains(lastLine, []byte("//")) && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		comments = slices.Concat(comments, space) // or the comment would swallow what follows
	}
	if *next = slices.Concat(comments, *next); len(starts) == 1 && len(bytes.TrimSpace(*next)) == 0 {
		*next = nil
	}
}

// unset removes the members of a name, and reports whether there was one.
func (n node) unset(name string) bool {
	indexes := n.indexesOf(name)
	for _, i := range indexes {
		n.remove(i)
	}
	return len(indexes) > 0
}

// prune removes those of some members that hold nothing, not even a comment.
func (n node) prune(names ...string) {
	object := n.object()
	if object == nil {
		return
	}
	count := map[string]int{}
	for name := range n.members() {
		count[name]++
	}
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = count[name] == 1
	}
	for i, member := range slices.Backward(object.Members) {
		around := slices.Concat(member.Name.AfterExtra, member.Value.BeforeExtra, member.Value.AfterExtra)
		if wanted[member.Name.Value.(hujson.Literal).String()] && (node{value: &member.Value}).isEmpty() && len(bytes.TrimSpace(around)) == 0 {
			n.remove(i)
		}
	}
}

func (n node) isEmpty() bool {
	return n.value != nil && slices.Contains([]string{"{}", "[]"}, strings.Join(strings.Fields(hujson.Value{Value: n.value.Value}.String()), ""))
}
