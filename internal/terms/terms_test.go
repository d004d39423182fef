package terms

import (
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]string{
		"getUserById":              "get user id getuserbyid",
		"GET_USER_BY_ID":           "get user id getuserbyid",
		"parseHTTP2Header":         "pars http header parsehttp2header",
		"HTTPServer listURLs":      "http server httpserver list url listurls",
		"the caches are expiring":  "cach expir",
		"orders.Service a::b C++":  "order servic",
		"调用getUser方法":              "调用 get user getuser 方法",
		"数据库，锁":                    "数据 据库 锁",
		"__init__ café\xff\xfebar": "init café bar",
		strings.Repeat("a1", 50):   "",
	} {
		if got := strings.Join(Of(text), " "); got != want {
			t.Errorf("Of(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestKeyIgnoresSpelling(t *testing.T) {
	for _, name := range []string{"getUserById", "get_user_by_id", "GetUserByID"} {
		if got := Key(name); got != "getuserbyid" {
			t.Errorf("Key(%q) = %q", name, got)
		}
	}
}

func TestIsCapitalised(t *testing.T) {
	for word, want := range map[string]bool{"Order": true, "Élan": true, "Заказ": true, "élan": false, "заказ": false, "订单": false, "": false} {
		if IsCapitalised(word) != want {
			t.Errorf("%q: want %v", word, want)
		}
	}
}
