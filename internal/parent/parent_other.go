//go:build !windows

package parent

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

const pollInterval = 500 * time.Millisecond

func watch(ctx context.Context, process *os.Process, ended func()) {
	isParent := os.Getppid() == process.Pid
	gone := func() bool {
		// A dead parent that nobody has waited for still takes signals.
		adopted := isParent && os.Getppid() != process.Pid
		return adopted || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
	}
	if gone() {
		return
	}
	go func() {
		for !gone() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pollInterval):
			}
		}
		ended()
	}()
}
