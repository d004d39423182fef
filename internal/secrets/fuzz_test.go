package secrets

import (
	"strings"
	"testing"
)

func FuzzRedact(f *testing.F) {
	f.Add("the password is x1, 密码是 y2; TOKEN=\"a\" https://u:p@h/ Bearer abc")
	f.Add("-----BEGIN RSA PRIVATE KEY-----\nİ")
	f.Fuzz(func(t *testing.T, before string) {
		const secret = "hunter2secret"
		if strings.Contains(before, secret) {
			return
		}
		if got := Redact(before + "\nDB_PASSWORD=" + secret); strings.Contains(got, secret) {
			t.Errorf("got %q", got)
		}
	})
}
