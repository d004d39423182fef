package rank

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A Place is a file that a task names, perhaps in a stack trace or a link.
type Place struct {
	// Path has slashes. It may start anywhere, such as on another machine's disk,
	// and may lack its extension, as in an import.
	Path string
	Line int // or zero
	// Function is the one that a stack trace names there. It holds even if the file has changed since.
	Function string
}

const maxPlaces = 200

// findPlaces returns what looks like a file's name. Frames come innermost first.
func findPlaces(task string) (places []Place) {
	var python []Place // whose traces run the other way
	var current frame
	for line, next := range linesWithNext(task) {
		if !isGoPlace(line) { // whose function stands on the line before
			current, _ = readFrame(line, next)
		}
		fields := strings.FieldsFunc(line, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`./\_-$`, r)
		})
		for i, field := range fields {
			// Chinese prose leaves no space around a path.
			name := strings.TrimRight(strings.TrimRightFunc(field, terms.IsHan), ".")
			if rest := strings.TrimLeftFunc(name, terms.IsHan); rest != "" && unicode.IsLetter(rune(rest[0])) {
				name = rest
			}
			if !hasExtension(name) && !strings.Contains(strings.Trim(name, "./"), "/") {
				continue
			}
			place := Place{Path: strings.ReplaceAll(name, `\`, "/")}
			_, after, _ := strings.Cut(line, name)
			for _, mark := range []string{":", "#L", `", line `, " line ", "("} {
				if digits, ok := strings.CutPrefix(after, mark); ok {
					place.Line = leadingNumber(digits)
				}
			}
			if place.Line > 0 {
				place.Function = current.function
			}
			if strings.HasSuffix(name, ".java") && i > 0 {
				place.Path = inJavaPackage(fields[i-1], place.Path)
			}
			if place.Line > 0 && strings.HasSuffix(name, ".py") {
				python = append(python, place)
			} else {
				places = append(places, place)
			}
		}
	}
	slices.Reverse(python)
	places = append(python, places...)
	return places[:min(len(places), maxPlaces)]
}

func hasExtension(name string) bool {
	ext := path.Ext(name)
	return len(ext) >= 2 && len(ext) <= 8 && len(ext) < len(name) && unicode.IsLetter(rune(ext[1]))
}

func leadingNumber(text string) (n int) {
	for i := 0; i < min(len(text), 7) && '0' <= text[i] && text[i] <= '9'; i++ {
		n = 10*n + int(text[i]-'0')
	}
	return n
}

// inJavaPackage turns the frame com.shop.Cart.add(Cart.java:7) into com/shop/Cart.java.
func inJavaPackage(method, file string) string {
	if pkg, _, ok := strings.Cut(method, "."+strings.TrimSuffix(file, ".java")); ok {
		return strings.ReplaceAll(pkg, ".", "/") + "/" + file
	}
	return file
}

// Stem returns the name of a file without its extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// SharedSegments returns how many trailing segments of a file's path agree with
// the place's. Without an extension, it takes two to name a file.
func (p Place) SharedSegments(file string) (n int) {
	least := 1
	if path.Ext(p.Path) == "" {
		file, least = strings.TrimSuffix(file, path.Ext(file)), 2
	}
	for named := p.Path; file != "" && named != "" && path.Base(file) == path.Base(named); n++ {
		file, named = file[:max(strings.LastIndexByte(file, '/'), 0)], named[:max(strings.LastIndexByte(named, '/'), 0)]
	}
	if n < least {
		return 0
	}
	return n
}
