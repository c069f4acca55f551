package faults

import (
	"errors"
	"maps"
	"net/http"
	"sync/atomic"
	"time"

	"settled.k8s/tests/kit"
)

// noRoute has a proxy answer all with its own 404 page, in the middle of two waits and at the start of a third,
// which is for the Deployment to be gone.
func noRoute(t *trial, user kit.Args) error {
	var failing atomic.Bool
	return t.through(func(w http.ResponseWriter, r *http.Request) bool {
		fails := failing.Load()
		if fails {
			http.NotFound(w, r)
		}
		return fails
	}, func(proxy *kit.Proxy) error {
		args := proxy.Args()
		maps.Copy(args, user)
		t.start(args)
		failing.Store(true)
		proxy.CloseClientConnections()
		maps.Copy(args, kit.Args{"name": "deployments.apps/web", "namespace": t.Namespace, "state": "absent"})
		absence := kit.Start("rollout_status", args)
		defer absence.Stop()
		time.Sleep(4 * time.Second)
		failing.Store(false)
		if err := t.finish(); err != nil || absence.Running() {
			return err
		}
		result, err := absence.Wait("")
		return errors.Join(err, errors.New("the wait for an absence has ended: "+result.Msg))
	})
}
