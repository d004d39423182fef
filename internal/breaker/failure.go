package breaker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	// maxOutput is how much is read from either end of a check's output.
	maxOutput = 32 << 10
	maxLine   = 300
)

// A Failure is what a check printed, reduced to what stays the same from run to run.
type Failure struct {
	Tests  []string
	Errors []string // of a compiler or a linter
	manner uint64
	passed string // how many tests did, where the output says
}

// testPatterns find the name of a failed test. Each is tried only on lines that hold its sign.
var testPatterns = sync.OnceValue(func() (patterns []pattern) {
	for _, p := range [][2]string{
		{"--- FAIL", `^--- FAIL: (\S+)`},                                        // Go
		{"::", `^(?:FAILED|ERROR) \S+?::(\S+)`},                                 // pytest
		{"(", `^(?:FAIL|ERROR): (\w+) \(`},                                      // unittest
		{"●", `^● (.+ › .+|[^C].*)$`},                                           // Jest, which also heads logs with "● Console"
		{"FAIL", `^FAIL\s+\S+ > (.+)$`},                                         // Vitest
		{"not ok", `^not ok \d+ (?:- )?([^#]+)$`},                               // TAP
		{"✖", `^✖ (.+?) \([\d.]+m?s\)$`},                                        // Node
		{"<<<", `^\[ERROR\] (\S+) .*Time elapsed: [\d.,]+ s(?:ec)? +<<< \w+!$`}, // Maven
		{"FAILED", `^(\w\S* > .+) FAILED$`},                                     // Gradle
		{"FAILED", `^test (\S+) \.\.\. FAILED$`},                                // Cargo
	} {
		patterns = append(patterns, pattern{p[0], lazily(p[1])})
	}
	return patterns
})

type pattern struct {
	sign   string
	regexp func() *regexp.Regexp
}

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	errorPattern  = lazily(`^(?:\[ERROR\] )?\S+\.\w+(?::\d+:\d+:|:\d+: error:|\(\d+,\d+\): error|:\d+:\d+ - error|:\[\d+,\d+\]) (.+)$`)
	passedPattern = lazily(`\d+ passed`)
	colorPattern  = lazily("\x1b\\[[0-9;]*m")
	// Numbers are mostly lines, times and addresses.
	numberPattern = lazily(`0x[0-9a-f]+|\d[\d.]*(?:ms|µs|ns|s)?`)
)

// Read finds the failure in a check's output. The exit status is often lost in
// a pipe or not reported, so failed only adds the failures that have no known form.
func Read(output string, failed bool) (Failure, bool) {
	if len(output) > 2*maxOutput {
		output = output[:maxOutput] + "\n" + output[len(output)-maxOutput:]
	}
	if strings.Contains(output, "\x1b") {
		output = colorPattern().ReplaceAllString(output, "")
	}
	var f Failure
	var complaints []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line[:min(len(line), maxLine)])
		if name, ok := failedTest(line); ok {
			f.Tests = append(f.Tests, name)
		} else if message, ok := compileError(line); ok {
			f.Errors = append(f.Errors, message)
		}
		if strings.Contains(line, " passed") {
			f.passed += passedPattern().FindString(line)
		}
		if isComplaint(line) {
			complaints = append(complaints, numberPattern().ReplaceAllString(line, "0"))
		}
	}
	slices.Sort(f.Tests)
	slices.Sort(f.Errors)
	slices.Sort(complaints) // Tests that run in parallel report in any order.
	f.Tests = slices.Compact(f.Tests)
	f.manner = xxh3.HashString(strings.Join(complaints, "\n")) | 1
	return f, failed || len(f.Tests)+len(f.Errors) > 0
}

func failedTest(line string) (string, bool) {
	for _, p := range testPatterns() {
		if strings.Contains(line, p.sign) {
			if match := p.regexp().FindStringSubmatch(line); match != nil {
				return match[1], true
			}
		}
	}
	return "", false
}

func compileError(line string) (string, bool) {
	if strings.Contains(line, ":") && !strings.Contains(line, "warning") {
		if match := errorPattern().FindStringSubmatch(line); match != nil {
			return match[1], true
		}
	}
	return "", false
}

func isComplaint(line string) bool {
	lower := strings.ToLower(line)
	signs := []string{"error", "fail", "expect", "want", "got", "assert", "exception", "panic", "received", "_test.go:"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) })
}

func (f Failure) names() uint64 {
	if len(f.Tests) > 0 {
		return xxh3.HashString(strings.Join(f.Tests, "\n") + f.passed)
	}
	return xxh3.HashString(strings.Join(f.Errors, "\n"))
}

// String completes the sentence "X edited 5 times, ...".
func (f Failure) String() string {
	switch {
	case len(f.Tests) == 1:
		return fmt.Sprintf("the same test failing (%.80q)", f.Tests[0])
	case len(f.Tests) > 1:
		return fmt.Sprintf("the same %d tests failing (%.80q and more)", len(f.Tests), f.Tests[0])
	case len(f.Errors) > 0:
		return fmt.Sprintf("the same error each time (%.80q)", f.Errors[0])
	}
	return "the same check failing"
}
