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

// On Windows, FAT leaves a folder's time alone when a file is added.
const foldersHaveStamps = false

func sourceAt(path string) source { return source{path: path} }
