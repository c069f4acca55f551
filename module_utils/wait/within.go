package wait

import "time"

// Within reports whether work has ended within the limit. Otherwise it is left running, since the parsing of a large
// manifest cannot be interrupted. Its panic is the caller's.
func Within(limit time.Duration, work func()) bool {
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		work()
	}()
	select {
	case cause := <-ended:
		if cause != nil {
			panic(cause)
		}
		return true
	case <-time.After(limit):
		return false
	}
}
