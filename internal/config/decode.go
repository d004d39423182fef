package config

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
)

// Error is one fault in a settings file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

const (
	maxErrors = 20
	// maxScalar bounds a key or a value, which aliases can repeat any number of times.
	maxScalar = 8 << 10
)

// decode overlays the struct that target points to with a file's text. It walks
// the YAML tree itself because the library's errors name Go types, not settings.
func decode(file string, text []byte, target any) error {
	d := decoder{file: file}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for found := false; ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return errors.Join(d.errs...)
		} else if err != nil {
			return syntaxError(file, text, err)
		}
		top := document.Content[0]
		if top.ShortTag() == "!!null" {
			continue
		}
		if found { // It would override the first, unseen.
			return &Error{File: file, Line: top.Line, Message: `a second YAML document starts here; remove the "---" before it`}
		}
		found = true
		d.value(top, reflect.ValueOf(target), setting{})
	}
}

func syntaxError(file string, text []byte, err error) error {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	// The library's words do not name these, and an editor does not show them.
	if bytes.Contains(text, []byte("\n\t")) {
		message += "; indent with spaces, not tabs"
	} else if bytes.ContainsAny(text, "\u00a0\u3000：") {
		message += "; look for a no-break space, or a full-width space or colon"
	}
	return &Error{File: file, Line: line, Message: "not valid YAML: " + message}
}

type decoder struct {
	file string
	errs []error
}

// setting is a place in the tree of settings.
type setting struct {
	name string // dotted; empty at the top
	tag  reflect.StructTag
}

func (s setting) child(key string, tag reflect.StructTag) setting {
	return setting{name: strings.TrimPrefix(s.name+"."+key, "."), tag: tag}
}

func (d *decoder) fail(node *yaml.Node, at setting, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if at.name != "" {
		message = at.name + ": " + message
	}
	if len(d.errs) < maxErrors {
		d.errs = append(d.errs, &Error{File: d.file, Line: node.Line, Message: message})
	}
}

// accepts reports whether a key or a value is worth reading.
func (d *decoder) accepts(node *yaml.Node, at setting) bool {
	if len(node.Value) > maxScalar {
		d.fail(node, at, "longer than 8 KiB, the limit for a key or a value")
		return false
	}
	return len(d.errs) < maxErrors
}

func (d *decoder) value(node *yaml.Node, v reflect.Value, at setting) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.ShortTag() == "!!null" || !d.accepts(node, at) {
		return
	}
	if v.Kind() == reflect.Pointer {
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = v.Elem()
	}
	parser, parsesItself := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case parsesItself && node.Kind != yaml.ScalarNode:
		d.fail(node, at, "want a single value")
	case parsesItself:
		if err := parser.UnmarshalText([]byte(node.Value)); err != nil {
			d.fail(node, at, "%v", err)
		}
	case v.Kind() == reflect.Struct, v.Kind() == reflect.Map:
		d.mapping(node, v, at)
	case v.Kind() == reflect.Slice:
		d.list(node, v, at)
	default:
		d.scalar(node, v, at)
	}
}

func (d *decoder) mapping(node *yaml.Node, v reflect.Value, at setting) {
	if node.Kind != yaml.MappingNode {
		d.fail(node, at, `want lines of "key: value", with a space after each colon`)
		return
	}
	firstLine := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if !d.accepts(key, at) {
			continue
		}
		if line, seen := firstLine[key.Value]; seen {
			d.fail(key, at, "%q is already set on line %d", key.Value, line)
			continue
		}
		firstLine[key.Value] = key.Line

		if v.Kind() == reflect.Map {
			if v.IsNil() {
				v.Set(reflect.MakeMap(v.Type()))
			}
			element := reflect.New(v.Type().Elem())
			d.value(value, element, at.child(key.Value, at.tag))
			if whole, ok := element.Interface().(interface{ check() error }); ok && len(d.errs) == 0 && whole.check() != nil {
				d.fail(key, at.child(key.Value, ""), "%v", whole.check())
			}
			v.SetMapIndex(reflect.ValueOf(key.Value).Convert(v.Type().Key()), element.Elem())
		} else if field, ok := fieldFor(v.Type(), key.Value); ok {
			d.value(value, v.FieldByIndex(field.Index), at.child(key.Value, field.Tag))
		} else {
			d.unknownKey(key, v.Type(), at)
		}
	}
}

func (d *decoder) unknownKey(key *yaml.Node, parent reflect.Type, at setting) {
	asked := at.child(key.Value, "")
	all := settings(reflect.TypeFor[Config](), setting{})
	if slices.ContainsFunc(all, func(s setting) bool { return s.name == asked.name }) {
		d.fail(key, asked, userOnly)
		return
	}
	for _, s := range all {
		if strings.HasSuffix("."+s.name, "."+key.Value) {
			d.fail(key, at, "unknown key %q; did you mean %s? Check the indentation", key.Value, s.name)
			return
		}
	}
	d.fail(key, at, "unknown key %q; %s", key.Value, spelling.Hint(key.Value, keysOf(parent)))
}

const userOnly = "only the user's config.yaml may set this, not a project's file"

func (d *decoder) list(node *yaml.Node, v reflect.Value, at setting) {
	if node.Kind != yaml.SequenceNode {
		d.fail(node, at, "want a list, such as [a, b]")
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		d.value(item, v.Index(i), at)
	}
}

func (d *decoder) scalar(node *yaml.Node, v reflect.Value, at setting) {
	if node.Kind != yaml.ScalarNode {
		d.fail(node, at, "want %s", describe(v, at.tag))
		return
	}
	// The library would truncate 2.5 to 2.
	truncates := v.CanInt() && node.ShortTag() == "!!float"
	if truncates || node.Decode(v.Addr().Interface()) != nil || !inRange(v, at.tag) {
		d.fail(node, at, "want %s, not %q", describe(v, at.tag), node.Value)
		return
	}
	if choices := choicesOf(at); len(choices) == 0 || slices.Contains(choices, node.Value) {
		return
	}
	for _, s := range settings(reflect.TypeFor[Config](), setting{}) {
		if s.name == at.name && slices.Contains(choicesOf(s), node.Value) {
			d.fail(node, at, "%q: %s", node.Value, userOnly)
			return
		}
	}
	shown := node.Value
	if scheme, _, isURL := strings.Cut(shown, "://"); isURL {
		shown = scheme + "://..." // It may hold a password.
	}
	d.fail(node, at, "unknown value %q; %s", shown, spelling.Hint(node.Value, choicesOf(at)))
}

func choicesOf(s setting) []string {
	return strings.Fields(s.tag.Get("oneof"))
}

func inRange(v reflect.Value, tag reflect.StructTag) bool {
	if !v.CanInt() && !v.CanFloat() {
		return true
	}
	bound := func(name string, fallback float64) float64 {
		if value, err := strconv.ParseFloat(tag.Get(name), 64); err == nil {
			return value
		}
		return fallback
	}
	number := v.Convert(reflect.TypeFor[float64]()).Float()
	return bound("min", -math.MaxFloat64) <= number && number <= bound("max", math.MaxFloat64)
}

// describe says in words what a setting accepts.
func describe(v reflect.Value, tag reflect.StructTag) string {
	var kind string
	switch {
	case v.Kind() == reflect.Bool:
		return "true or false"
	case v.CanInt():
		kind = "a whole number"
	case v.CanFloat():
		kind = "a number"
	default:
		return "a single value"
	}
	if low := tag.Get("min"); low != "" {
		kind += " from " + low
	}
	if high := tag.Get("max"); high != "" {
		kind += " up to " + high
	}
	return kind
}

// settings lists every setting and section below the struct type t.
func settings(t reflect.Type, at setting) []setting {
	var all []setting
	for _, key := range keysOf(t) {
		field, _ := fieldFor(t, key)
		child := at.child(key, field.Tag)
		all = append(all, child)
		if field.Type.Kind() == reflect.Struct {
			all = append(all, settings(field.Type, child)...)
		}
	}
	return all
}

func keysOf(t reflect.Type) []string {
	var keys []string
	for field := range t.Fields() {
		if key := keyOf(field); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func fieldFor(t reflect.Type, key string) (reflect.StructField, bool) {
	for field := range t.Fields() {
		if key != "" && keyOf(field) == key {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// keyOf is empty for a field that is no setting.
func keyOf(field reflect.StructField) string {
	return strings.TrimPrefix(field.Tag.Get("yaml"), "-")
}
