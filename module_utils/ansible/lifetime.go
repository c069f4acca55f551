package ansible

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// leaseVariable names a file that the action plugin removes when its task ends. After a task's timeout, ssh keeps the
// module's output open, and nothing else would tell.
const leaseVariable = "SETTLED_LEASE_FILE"

// WhileWanted returns a context that ends on a signal, or when nobody is left to read the result.
// A task's timeout orphans the module without a signal, and an orphan must not go on to write.
func WhileWanted() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	go func() { cancel(fmt.Errorf("interrupted by a signal (%s)", <-signals)) }()
	go func() {
		// With no events asked for, poll returns only for an error or a hang-up.
		stdout := []unix.PollFd{{Fd: int32(syscall.Stdout)}}
		for {
			if _, err := unix.Poll(stdout, -1); !errors.Is(err, unix.EINTR) {
				break
			}
		}
		if stdout[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			cancel(errors.New("interrupted: the caller has gone"))
		}
	}()
	if lease := os.Getenv(leaseVariable); lease != "" {
		go func() {
			for range time.Tick(time.Second) {
				if _, err := os.Stat(lease); errors.Is(err, os.ErrNotExist) {
					cancel(errors.New("interrupted: the task has ended"))
					return
				}
			}
		}()
	}
	return ctx
}
