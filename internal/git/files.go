package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Files returns the contents that some paths have in a commit, in two runs of
// git however many they are. Paths that it lacks, and files above limit bytes, are left out.
func Files(ctx context.Context, root, commit string, paths []string, limit int) (map[string][]byte, error) {
	var names, objects strings.Builder
	for _, path := range paths {
		if strings.ContainsAny(path, "\r\n") {
			return nil, fmt.Errorf("git cannot be asked for %q", path)
		}
		names.WriteString(commit + ":" + path + "\n")
	}
	out, err := runInput(ctx, root, inert(), names.String(), "cat-file", "--batch-check=%(objecttype) %(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	var present []string
	var sizes []int
	for i, line := range strings.SplitN(string(out), "\n", len(paths)) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "blob" {
			if size, err := strconv.Atoi(fields[2]); err == nil && size <= limit {
				present, sizes = append(present, paths[i]), append(sizes, size)
				objects.WriteString(fields[1] + "\n")
			}
		}
	}
	// Each answer is an empty header line, the content and a line feed.
	if out, err = runInput(ctx, root, inert(), objects.String(), "cat-file", "--batch="); err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for i, path := range present {
		if len(out) < sizes[i]+2 {
			return nil, fmt.Errorf("git cat-file cut %s short", path)
		}
		files[path], out = out[1:1+sizes[i]], out[sizes[i]+2:]
	}
	return files, nil
}
