package analysis

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A new build must not trust what an old one stored. When this fails, raise
// cacheVersion and put both new numbers here.
const versionOfDigest, digestOfFixtures = 30, 0x16733a53f0ed3412

func TestTheCacheVersionRisesWithWhatIsStored(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the cache's layout is each platform's own")
	}
	fixtures, _ := filepath.Glob("testdata/edges/*.txt")
	var digest lang.Key
	for _, fixture := range fixtures {
		archive, err := txtar.ParseFile(fixture)
		if err != nil {
			t.Fatal(err)
		}
		files, _ := txtar.FS(archive)
		root := t.TempDir()
		if err := os.CopyFS(root, files); err != nil {
			t.Fatal(err)
		}
		_, snapshot := mapOfFolder(t, root, Options{})
		for i, f := range snapshot.files {
			digest = digest.Child(lang.HashName(string(f.blob.Data))).Child(snapshot.allLinks()[i].blob.Key.Lo)
		}
	}
	if cacheVersion != versionOfDigest || uint64(digest) != digestOfFixtures {
		t.Errorf("version %d stores %#x, but version %d was recorded with %#x", cacheVersion, digest, versionOfDigest, uint64(digestOfFixtures))
	}
}
