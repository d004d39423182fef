package walk

import (
	"io/fs"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Reason says why a file is left out.
type Reason uint8

// The reasons. Their numbers are stored in the cache.
const (
	Kept Reason = iota
	Ignored
	Dependency
	OtherProject
	Link
	Credential
	Binary
	Data
	Minified
	TooLarge
	Unreadable
	OddName
)

var reasons = [...]string{
	Kept:         "",
	Ignored:      "matches an ignore rule",
	Dependency:   "dependencies or a tool's own files",
	OtherProject: "a repository or work tree of its own",
	Link:         "a link or special file",
	Credential:   "may hold credentials",
	Binary:       "binary",
	Data:         "data or a lock file",
	Minified:     "minified",
	TooLarge:     "too large",
	Unreadable:   "cannot be read",
	OddName:      "its name has control characters or is not UTF-8",
}

func (r Reason) String() string { return reasons[r] }

func reasonToSkip(file string, mode fs.FileMode, rules *rules) Reason {
	name := path.Base(file)
	ignored, matched := rules.decide(file, mode.IsDir())
	switch {
	case ignored:
		return Ignored
	case !mode.IsDir() && !mode.IsRegular():
		return Link
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return OddName
	case !mode.IsDir():
		return reasonByName(strings.ToLower(name))
	case holdsCredentials(name):
		return Credential
	case holdsDependencies(name) && !matched: // a rule such as !vendor/ brings it back
		return Dependency
	}
	return Kept
}

func holdsDependencies(folder string) bool {
	switch folder {
	case "node_modules", "bower_components", "vendor", "_vendor", "site-packages", "__pycache__", ".hg", ".svn", ".jj",
		".idea", ".gradle", ".tox", ".nox", ".yarn", ".pnpm-store", ".next", ".nuxt", ".terraform", ".cache", ".eggs",
		".ctx-lsp": // shared decisions reach a pack as memories, and only while they hold
		return true
	}
	return false
}

func holdsCredentials(folder string) bool {
	switch folder {
	case ".ssh", ".aws", ".gnupg", ".kube", ".azure", ".secrets":
		return true
	}
	return false
}

func reasonByName(name string) Reason {
	if isCredential(name) {
		return Credential
	}
	switch name {
	case "go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml":
		return Data
	}
	if strings.Contains(name, ".min.") {
		return Minified
	}
	switch path.Ext(name) {
	case ".lock", ".map", ".svg", ".csv", ".tsv", ".log", ".snap", ".po", ".pot", ".jsonl", ".ndjson", ".har":
		return Data
	case ".png", ".jpg", ".jpeg", ".gif", ".ico", ".webp", ".pdf", ".zip", ".gz", ".tgz", ".jar", ".class", ".pyc", ".mo",
		".so", ".dll", ".exe", ".a", ".o", ".wasm", ".woff", ".woff2", ".ttf", ".eot", ".mp3", ".mp4", ".bin", ".db":
		return Binary
	}
	return Kept
}

func isCredential(name string) bool {
	ext := path.Ext(name)
	switch ext {
	case ".example", ".sample", ".template":
		return false
	case ".env", ".envrc", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".tfvars", ".tfstate",
		".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".dockercfg", ".kubeconfig", ".secret", ".secrets":
		return true
	}
	if strings.HasPrefix(name, ".env.") || name == ".dev.vars" {
		return true
	}
	switch ext {
	case "", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".txt", ".xml", ".backup":
		for _, word := range []string{"secret", "credential", "password", "service-account", "service_account", "kubeconfig", ".tfstate", ".tfvars"} {
			if strings.Contains(name, word) {
				return true
			}
		}
	}
	return ext == "" && strings.HasPrefix(name, "id_")
}

// Limits on what is read. Parsing is linear below them.
const (
	MaxSourceSize = 4 << 20
	MaxTextSize   = 512 << 10
	// minifiedLine is the mean length of a line from which no person wrote it.
	minifiedLine = 400
	// strayNULs is how many zero bytes a text may have, as source does in a string.
	strayNULs = 3
)

// ReasonByContent says whether a file's text is left out. In prose, a line may be a paragraph.
func ReasonByContent(text string, prose bool) Reason {
	switch {
	case strings.Count(text[:min(len(text), 8<<10)], "\x00") > strayNULs:
		return Binary
	case holdsPrivateKey(text):
		return Credential
	case !prose && len(text) > 4<<10 && len(text) > minifiedLine*(strings.Count(text, "\n")+1):
		return Minified
	}
	return Kept
}

// holdsPrivateKey reports whether a text is a key file, whatever its name.
func holdsPrivateKey(text string) bool {
	head := text[:min(len(text), 512)]
	return strings.HasPrefix(head, "-----BEGIN") && strings.Contains(head, "PRIVATE KEY") ||
		strings.HasPrefix(head, "{") && strings.Contains(head, `"private_key": "-----BEGIN`)
}
