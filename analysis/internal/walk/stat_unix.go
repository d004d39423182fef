//go:build unix

package walk

import "golang.org/x/sys/unix"

// Stat returns the stamp of a regular file.
func (w Walker) Stat(path string) (Stamp, bool) {
	var info unix.Stat_t
	if unix.Lstat(w.abs(path), &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		return Stamp{}, false
	}
	return stampOf(&info), true
}

// POSIX has a folder's times change whenever a name in it does.
const foldersHaveStamps = true

func sourceAt(path string) source {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return source{path: path}
	}
	return source{path, stampOf(&info)}
}

func stampOf(info *unix.Stat_t) Stamp {
	return Stamp{info.Size, info.Mtim.Nano(), info.Ctim.Nano(), info.Ino}
}
