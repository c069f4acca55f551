package report

import "time"

// heartbeatEvery is well within what CI systems allow a job to be silent for.
const heartbeatEvery = time.Minute

// WithHeartbeat returns show, and until stop is called fills each minute of silence with a line of its own.
func WithHeartbeat(show func(string), timeout time.Duration) (_ func(string), stop func()) {
	began, lines, done, stopped := time.Now(), make(chan string), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case line := <-lines:
				show(line)
			case <-time.After(heartbeatEvery):
				waited := time.Since(began).Round(time.Second)
				line := "still waiting after " + span(waited)
				if waited < timeout {
					line += " (times out in " + span(timeout-waited) + ")"
				}
				show(line)
			case <-done:
				return
			}
		}
	}()
	send := func(line string) {
		select {
		case lines <- line:
		case <-done:
		}
	}
	return send, func() {
		close(done)
		<-stopped
	}
}
