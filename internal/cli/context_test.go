package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

const tillProject = `
-- go.mod --
module example.com/till
-- .env --
VAT_RATE_SECRET=hunter2
-- tax/rate.go --
package tax

// Rate returns the VAT of a country.
func Rate(country string) int {
	return lookUp(country)
}

func lookUp(key string) int {
	return len(key)
}

func Legacy() int {
	return 7
}
-- tax/rate_test.go --
package tax

import "testing"

func TestGermany(t *testing.T) {
	_ = Rate("de")
}
-- cart/cart.go --
package cart

import "example.com/till/tax"

func Total(net int) int {
	return net + tax.Rate("de")
}

func Old() int {
	return tax.Legacy()
}
`

func TestContextForATask(t *testing.T) {
	p := clitest.New(t, tillProject)
	const task = "the country is wrong for Spain"
	text := p.OK("context", task)
	clitest.Contains(t, text, "## tax/rate.go\n```go\n", "func Rate(country string) int {\n\treturn lookUp(country)\n}",
		"Rate is used by:\n  cart/cart.go:5 func Total(net int) int", "Rate is tested by:\n  tax/rate_test.go:5 TestGermany")
	if strings.Contains(text, "Spain") || strings.Contains(text, "hunter2") {
		t.Errorf("the task or a secret is in:\n%s", text)
	}
	var pack engine.ContextResult
	if p.JSON(&pack, "context", task); pack.Text != text || pack.Budget != 8000 || pack.Items[0].Path != "tax/rate.go" {
		t.Errorf("got %+v", pack)
	}
	if piped := p.RunInput("\ufeff"+task+"\r\n", "context", "-"); piped.Stdout != text {
		t.Errorf("from standard input: %+v", piped)
	}
	clitest.Contains(t, p.OK("context", "--explain", task), "of 8000 tokens", "tax/rate.go:", "matches country")
	if why := p.OK("context", "--explain", "add CountryCode"); !strings.Contains(why, "matches country") || strings.Contains(why, "CountryCode") {
		t.Errorf("want only the part that matches in:\n%s", why)
	}
	clitest.Contains(t, p.OK("context", "zebra"), "No code in this project matches")
}

func TestContextForACursor(t *testing.T) {
	p := clitest.New(t, tillProject)
	p.Commit()
	clitest.Contains(t, p.OK("-C", "tax", "context", "--file", "rate.go:5"), "return lookUp(country)", "return len(key)", "return net + tax.Rate")
	clitest.Contains(t, p.OK("context", "--file", "cart.go:6:2"), "func Total")
	clitest.Contains(t, p.OK("context", "--file", "cart/cart.go"), "func Total", "func Old")
}

func TestContextForADiff(t *testing.T) {
	p := clitest.New(t, tillProject)
	p.Commit()
	p.OK("remember", "--share", "Prices are kept in cents")
	clitest.Contains(t, p.OK("context", "--diff"), "No code differs from HEAD")
	clitest.Contains(t, p.Run("context", "--diff", "HEAD", "check", "it").Stderr, "write --diff=HEAD")
	source, _, _ := strings.Cut(p.Read("tax/rate.go"), "\nfunc Legacy")
	p.Write("tax/rate.go", strings.Replace(source, "lookUp(country)", "lookUp(country) + 1", 1))
	wants := []string{"changed: 5]", "lookUp(country) + 1", "return net + tax.Rate", "return tax.Legacy()", `_ = Rate("de")`, "Deleted: Legacy (tax/rate.go)",
		"[replaced by 5]\n-\treturn lookUp(country)\n", "[after line 10]\n-\n-func Legacy() int {\n"}
	clitest.Contains(t, p.OK("context", "--diff"), wants...)
	p.Commit()
	clitest.Contains(t, p.OK("context", "--diff=HEAD~1"), wants...)
}

func TestAMovedFileIsOneNoteInAReview(t *testing.T) {
	p := clitest.New(t, tillProject)
	p.Commit()
	p.Write("tax/vat.go", p.Read("tax/rate.go"))
	if err := os.Remove(p.Path("tax/rate.go")); err != nil {
		t.Fatal(err)
	}
	text := p.OK("context", "--diff")
	if clitest.Contains(t, text, "Renamed or moved: tax/rate.go is now tax/vat.go\n"); strings.Contains(text, "removed") {
		t.Errorf("no line was removed:\n%s", text)
	}
	p.Write("tax/vat.go", strings.Replace(p.Read("tax/vat.go"), "return 7", "return 8", 1))
	clitest.Contains(t, p.OK("context", "--diff"), "tax/rate.go is now tax/vat.go", "removed\n```\ntax/vat.go\n[replaced by 13]\n-\treturn 7\n```")
}

func TestContextNamesWhatIsWrong(t *testing.T) {
	p := clitest.New(t, tillProject)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"", 2, "the task is empty"},
		{"--budget 0 vat", 2, "budget"},
		{"--budget -5 vat", 2, "budget"},
		{"--file tax/rate.go:99", 2, "has 14 lines"},
		{"--file tax/rate.go:9-3", 2, "runs forwards"},
		{"--file tax/none.go", 1, `no symbol or file is named "tax/none.go"`},
		{"--file tax", 1, "tax/ is a folder"},
		{"--diff HEAD~1", 2, "write --diff=HEAD~1"},
		{"--file .env", 1, ".env is not in the map"},
		{"--diff", 1, "no git repository"},
	} {
		if got := p.Run(strings.Fields("context " + c.args)...); got.Status != c.status || !strings.Contains(got.Stderr, c.want) {
			t.Errorf("context %s: %+v", c.args, got)
		}
	}
}

func TestAReviewQuotesNothingThatWasKeptOutOrTakenOut(t *testing.T) {
	key := "sk-ant-api03-" + strings.Repeat("Qm7x", 12)
	p := clitest.New(t, `
-- conf/.ctx-lspignore --
prod.py
-- conf/prod.py --
CANARY = 1
-- config.yaml --
db: CANARY
-- client.py --
def connect():
    return open("`+key+`")
-- app.yaml --
token: `+key+`
-- empty.py --
`)
	p.Write("old_mac.py", "a = 1\rb = 2\rc = 3\r")
	p.Commit()
	p.Git("mv", "conf", "deploy")
	p.Git("mv", "config.yaml", "secrets.yaml")
	p.Write("client.py", "def connect():\n    return open(KEY)\n")
	p.Write("app.yaml", "port: 1\n")
	p.Write("empty.py", "filled = 1\n")
	p.Write("old_mac.py", "a = 1\rb = 4\rc = 3\r")
	text := p.OK("context", "--diff")
	clitest.Contains(t, text, "conf/prod.py", "config.yaml", `-    return open("[redacted]")`, "[replaced by 2]\n-b = 2\n")
	if text += p.OK("impact", "--diff", "--json"); strings.Contains(text, "CANARY") || strings.Contains(text, key) || strings.Contains(text, "\n-\n") {
		t.Errorf("the review leaks, or invents a line:\n%s", text)
	}
}
