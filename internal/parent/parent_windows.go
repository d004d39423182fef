package parent

import (
	"context"
	"os"
)

// watch relies on Windows letting any process be waited for, not only a child.
func watch(_ context.Context, process *os.Process, ended func()) {
	go func() {
		if _, err := process.Wait(); err == nil {
			ended()
		}
	}()
}
