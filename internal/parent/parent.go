// Package parent lets a server end with the program that started it.
package parent

import (
	"context"
	"os"
)

// WhileAlive returns a context that ends when a process does. A process that
// cannot be seen from here, as from inside a container, is taken to live on.
func WhileAlive(ctx context.Context, pid int) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if pid <= 0 {
		return ctx, cancel
	}
	if process, err := os.FindProcess(pid); err == nil {
		watch(ctx, process, cancel)
	}
	return ctx, cancel
}
