package observe

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// A reader is Busy with an application for this long. After that it is the application that is slow, not the cluster.
const applicationPatience = 1500 * time.Millisecond

// proxyPoll repeats one reader's request to an application.
type proxyPoll struct {
	request    object.ProxyRequest
	response   object.ProxyResponse
	seen       object.ReadResult
	busy, used bool
	stop       context.CancelFunc
}

// Proxy implements object.View. A reader has one such request at a time.
func (r *Reader) Proxy(request object.ProxyRequest) (object.ProxyResponse, object.ReadResult) {
	p := r.hub.proxyPolls[r]
	if p == nil || p.request != request {
		r.stopProxyPoll()
		p = &proxyPoll{request: request}
		r.hub.proxyPolls[r] = p
		r.startProxyPoll(p)
	}
	p.used = true
	r.note(p.busy, nil)
	return p.response, p.seen
}

// dropUnusedProxyPoll ends a look.
func (r *Reader) dropUnusedProxyPoll() {
	if p := r.hub.proxyPolls[r]; p != nil && p.used {
		p.used = false
	} else {
		r.stopProxyPoll()
	}
}

func (r *Reader) stopProxyPoll() {
	if p := r.hub.proxyPolls[r]; p != nil {
		p.stop()
		delete(r.hub.proxyPolls, r)
	}
}

func (r *Reader) startProxyPoll(p *proxyPoll) {
	h := r.hub
	ctx, stop := context.WithCancel(h.ctx)
	p.stop, p.busy = stop, true
	if !p.request.Once {
		h.spawn(func() {
			sleep(ctx, applicationPatience)
			h.post(ctx, func() {
				p.busy, p.seen.State = false, max(p.seen.State, object.Loaded)
				r.wake()
			})
		})
	}
	h.spawn(func() {
		for h.server.takeTurns(ctx, 1); ctx.Err() == nil; h.server.takeTurns(ctx, 1) {
			response, seen := h.askApplication(ctx, p.request)
			h.post(ctx, func() {
				p.response, p.seen, p.busy = response, seen, false
				r.wake()
			})
			await(ctx, h.server.following)
			sleep(ctx, pollEvery)
		}
	})
}

func (h *Hub) askApplication(ctx context.Context, r object.ProxyRequest) (object.ProxyResponse, object.ReadResult) {
	response, err := h.server.Proxy(ctx, r)
	if apierrors.IsForbidden(err) && h.server.Serving(ctx) { // one that is booting refuses all
		response, err = h.server.Proxy(ctx, r)
		if apierrors.IsForbidden(err) {
			return object.ProxyResponse{}, object.ReadResult{State: object.Denied, Err: err}
		}
	}
	if _, final := reason.Of(err); final {
		h.post(ctx, func() { h.fail(err) })
	}
	if err != nil {
		response = object.ProxyResponse{Failure: err.Error()}
	}
	return response, object.ReadResult{State: object.Loaded}
}
