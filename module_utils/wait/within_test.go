package wait

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestWithin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, slow := time.Now(), func() { time.Sleep(time.Minute) }
		if Within(time.Second, slow) || time.Since(began) != time.Second || !Within(time.Hour, slow) {
			t.Errorf("it is wrong after %s", time.Since(began))
		}
		defer func() {
			if cause := recover(); cause != "a bug" {
				t.Errorf("the panic is %v", cause)
			}
		}()
		Within(time.Second, func() { panic("a bug") })
	})
}
