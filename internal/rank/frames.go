package rank

import (
	"slices"
	"strings"
	"unicode"
)

// A frame is what one line of a stack trace says of a function. Both may be empty.
type frame struct{ owner, function string }

// readFrame reports whether a line belongs to the skeleton of a Python, Java, JavaScript
// or Go stack trace. Its folders and packages would match every list of imports.
func readFrame(line, next string) (frame, bool) {
	content := strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(content, `File "`) && strings.Contains(content, `", line `):
		_, name, _ := strings.Cut(content, ", in ")
		return frameOf(name), !strings.Contains(name, " ") // or the whole trace was pasted as one line
	case isAtFrame(content):
		name, _, named := strings.Cut(content[len("at "):], "(")
		if !named {
			return frame{}, true
		}
		name, _, _ = strings.Cut(name, " [as ")
		return frameOf(name), true
	case strings.HasSuffix(content, ")") && isGoPlace(next) && strings.Contains(content, "("):
		name, _, _ := strings.Cut(content[:strings.LastIndexByte(content, '(')], ".func") // a closure has only a number
		return frameOf(strings.ReplaceAll(name, "[...]", "")), true
	}
	return frame{}, isGoPlace(line) || strings.HasPrefix(content, "Traceback (most recent") || strings.HasPrefix(content, "goroutine ") && strings.HasSuffix(content, "]:")
}

// isAtFrame tells a Java or JavaScript frame from a sentence that starts with "at".
func isAtFrame(content string) bool {
	if !strings.HasPrefix(content, "at ") || strings.Contains(content, " at ") || !strings.ContainsAny(content[len(content)-1:], ")]{0123456789") {
		return false
	}
	return hasFileAndLine(content) || strings.HasSuffix(content, " Method)") || strings.HasSuffix(content, " Source)")
}

// isGoPlace reports whether a line is the second of a Go frame: an indented path and line, perhaps with an offset.
func isGoPlace(line string) bool {
	place, _, _ := strings.Cut(strings.TrimSpace(line), " +0x")
	_, number, ok := strings.Cut(place, ".go:")
	return ok && unicode.IsSpace(rune(line[0])) && strings.Contains(place, "/") && strings.Trim(number, "0123456789") == ""
}

// hasFileAndLine reports whether a text holds the likes of cart.ts:12, which a time of day is not.
func hasFileAndLine(text string) bool {
	before, after, found := strings.Cut(text, ":")
	return found && (leadingNumber(after) > 0 && strings.ContainsAny(before, "./>") || hasFileAndLine(after))
}

// frameOf takes the last two names of com.shop.Cart.lambda$add$0 or shop.(*Cart).Add.
func frameOf(qualified string) frame {
	if qualified = strings.TrimSpace(qualified); strings.HasSuffix(qualified, ">") { // <module>, <init>, <anonymous>
		return frame{}
	}
	names := strings.FieldsFunc(qualified[strings.LastIndexAny(qualified, " /")+1:], func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
	names = slices.DeleteFunc(names, func(name string) bool { return name == "lambda" || unicode.IsDigit(rune(name[0])) })
	names = append([]string{"", ""}, names...)
	return frame{owner: names[len(names)-2], function: names[len(names)-1]}
}
