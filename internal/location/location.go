// Package location reads a place in a file as compilers, stack traces and code hosts print it.
package location

import (
	"strconv"
	"strings"
)

// Lines are a range that includes both its ends.
type Lines struct{ First, Last int }

// Split parts a path from the lines after it: :12, :12:5, :12-20, (12,5), #L12 or
// #L12-L20. Columns are dropped. Without lines, the whole text is the path.
func Split(text string) (path string, lines Lines, ok bool) {
	trimmed := strings.TrimSuffix(text, ":")
	for at := 1; at < len(trimmed); at++ {
		switch rest := trimmed[at+1:]; trimmed[at] {
		case ':':
			lines, ok = parseRange(rest, "", ":")
		case '#':
			lines, ok = parseRange(rest, "L", "C")
		case '(':
			if inner, closed := strings.CutSuffix(rest, ")"); closed {
				lines, ok = parseRange(inner, "", ",")
			}
		}
		if ok {
			return text[:at], lines, true
		}
	}
	return text, Lines{}, false
}

func parseRange(text, beforeLine, beforeColumn string) (Lines, bool) {
	from, to, isRange := strings.Cut(text, "-")
	first, ok := parsePosition(from, beforeLine, beforeColumn)
	if !ok || !isRange {
		return Lines{first, first}, ok
	}
	last, ok := parsePosition(to, beforeLine, beforeColumn)
	if strings.Contains(from, beforeColumn) && !strings.Contains(to, beforeColumn) {
		last = first // 12:5-9 is a range of columns
	}
	return Lines{first, last}, ok
}

func parsePosition(text, beforeLine, beforeColumn string) (line int, ok bool) {
	text, marked := strings.CutPrefix(text, beforeLine)
	digits, column, hasColumn := strings.Cut(text, beforeColumn)
	if hasColumn {
		if _, err := strconv.Atoi(column); err != nil {
			return 0, false
		}
	}
	line, err := strconv.Atoi(digits)
	return line, marked && err == nil
}
