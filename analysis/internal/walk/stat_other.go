//go:build !unix

package walk

import "os"

// Stat returns the stamp of a regular file.
func (w Walker) Stat(path string) (Stamp, bool) {
	info, err := os.Lstat(w.abs(path))
	if err != nil || !info.Mode().IsRegular() {
		return Stamp{}, false
	}
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}, true
}
