package secrets

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func TestSecretsAreRemoved(t *testing.T) {
	// The secret of each case stands between « and ». A | splits the shapes that scanners of source code look for.
	for _, text := range []string{
		"the key is «sk-|ant-api03-abcdefghij0123456789», keep it",
		"use «ghp_|abcdefghijklmnopqrstuvwxyzABCDEFGHIJ» for CI",
		"密钥是«AKIA|IOSFODNN7EXAMPLE»，别外传",
		"aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCY|EXAMPLEKEY»",
		"connect to postgres://app:«p@ss:w0rd»@db.internal/app",
		"root:«hunter2»@tcp(db:3306)/app",
		"DB_PASSWORD=«hunter»",
		"DB_PASS=«hunter»",
		`{"password": «"correct horse battery"»}`,
		"the staging password is «swordfish».",
		"The password for the admin account is «Tr0ub4dor&3» and it rotates monthly",
		"log in with password «hunter22»",
		"数据库密码是«abc123»。",
		"测试环境密码：«123456»",
		"密码«Qwer1234»",
		"Authorization: Bearer «abc123def456»",
		"token «eyJhbGciOiJIUzI1NiJ9.|eyJzdWIiOiIxIn0.c2lnbmF0dXJl»",
		"api key: «0123456789abcdef0123456789abcdef»",
		"https://example.com/x?access_token=«abc123xyz»",
		"mysql -u root -p«s3cret» app",
		"curl -u deploy:«letmein» localhost",
		"«-----BEGIN RSA PRIVATE| KEY-----\nMIIE\nabcd\n-----END RSA PRIVATE KEY-----» is it",
		"post to https://hooks.slack.com/services/«T000/B000/XXXXyyyy»",
	} {
		text = strings.ReplaceAll(text, "|", "")
		before, rest, _ := strings.Cut(text, "«")
		secret, after, _ := strings.Cut(rest, "»")
		got := Redact(before + secret + after)
		if want := before + Mark + after; got != want || Redact(got) != got {
			t.Errorf("got %q, then %q; want %q", got, Redact(got), want)
		}
	}
}

func TestTalkAboutSecretsStays(t *testing.T) {
	for _, text := range []string{
		"Passwords are hashed with argon2id.",
		"The password is hashed with bcrypt, and the token is stored in a cookie.",
		"The password is never logged.",
		"Access tokens expire after 15 minutes; max_tokens: 8000",
		"The token is 128-bit and the signing key is RS256.",
		"密码用 bcrypt 加密，密码至少 12 位，令牌是 JWT",
		"Read API_KEY=$API_KEY from the environment, password = os.environ['X']",
		"The cache key is user:{id}:v2 and the primary key is id.",
		"Fixed in 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b by AbstractSingletonProxyFactoryBeanForHTTP2",
		"See src/main/java/com/Example/Billing/InvoiceService2.java and npm_config_registry_url",
		"Use Bearer authentication, and pin react to 18.2.0. Pin version 1.2.3",
		"id 123e4567-e89b-12d3-a456-426614174000 uses tokenizer2000",
	} {
		if got := Redact(text); got != text {
			t.Errorf("got %q", got)
		}
	}
}

func TestRandomKeysAreFoundWithoutAHint(t *testing.T) {
	random, missed := rand.NewChaCha8([32]byte{}), 0
	for range 1000 {
		key := make([]byte, 30)
		_, _ = random.Read(key)
		if Redact("use "+base64.StdEncoding.EncodeToString(key)) != "use "+Mark {
			missed++
		}
	}
	if missed > 10 {
		t.Errorf("missed %d of 1000", missed)
	}
}

// The cases are model-labelled. A line's secret, if it has one, stands between « and ».
func TestLogins(t *testing.T) {
	content, err := os.ReadFile("testdata/logins.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		text := strings.TrimSpace(line)
		before, rest, marked := strings.Cut(text, "«")
		secret, after, _ := strings.Cut(rest, "»")
		// After the word "password", the user's name may go too.
		got := Redact(before + secret + after)
		if marked && !strings.HasSuffix(got, Mark+after) || !marked && got != text || Redact(got) != got {
			t.Errorf("%q: got %q, then %q", text, got, Redact(got))
		}
	}
}
