package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

const (
	pageSize = 500
	// HTTP/1.1 has no pings, so there a request that outlasts silentAfter stands for a dead connection,
	// and watches are kept short enough to end before that.
	silentAfter = 12 * time.Second
	shortWatch  = 8 * time.Second
	longWatch   = 30 * time.Minute
	slowestRead = time.Minute
)

// request starts a GET of q's resource. as is the type that a metadata-only answer has.
func (c *Client) request(q object.Query, as string) *rest.Request {
	partial := q.Detail == object.Metadata && !c.noPartialObjects.Load()
	client := c.restClient(q.Resource, partial || apis.Scheme.Recognizes(q.GroupVersionKind()))
	request := client.Get().NamespaceIfScoped(q.Namespace, q.Namespace != "").Resource(q.Plural).MaxRetries(0)
	if partial {
		form := ";as=" + as + ";g=meta.k8s.io;v=v1"
		request.SetHeader(
			"Accept", runtime.ContentTypeProtobuf+form+","+runtime.ContentTypeJSON+form+","+runtime.ContentTypeJSON,
		)
	}
	return request
}

// orWhole repeats a read of metadata on a server before 1.15. That refuses it, or sends whole objects, which may
// have no Go type here. From then on, whole objects are asked for.
func orWhole[T any](c *Client, q object.Query, read func() (T, error)) (T, error) {
	found, err := read()
	if q.Detail == object.Metadata && (apierrors.IsNotAcceptable(err) || runtime.IsNotRegisteredError(err)) {
		c.noPartialObjects.Store(true)
		return read()
	}
	return found, err
}

func selecting(request *rest.Request, q object.Query) *rest.Request {
	if q.Selector != "" {
		request.Param("labelSelector", q.Selector)
	}
	if q.Name != "" {
		return request.Param("fieldSelector", fields.OneTermEqualSelector("metadata.name", q.Name).String())
	}
	if q.Fields != "" {
		request.Param("fieldSelector", q.Fields)
	}
	return request
}

func (c *Client) read(ctx context.Context, request *rest.Request) (result rest.Result, _ error) {
	ctx, done, err := c.turn(ctx, slowestRead)
	if err != nil {
		return result, c.link.classify(c.Address(), err)
	}
	defer done()
	// The protocol may have become known during the wait for a turn.
	if !c.link.multiplexed.Load() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, silentAfter)
		defer cancel()
	}
	result = request.Do(ctx)
	if err := result.Error(); err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			utilnet.CloseIdleConnectionsFor(c.http.Transport)
		}
		return result, c.link.classify(c.Address(), err)
	}
	return result, nil
}

// List makes a consistent read of all that q matches, a page at a time.
func (c *Client) List(ctx context.Context, q object.Query) (*metainternalversion.List, error) {
	list, err := orWhole(c, q, func() (*metainternalversion.List, error) { return c.listPages(ctx, q, true) })
	if apierrors.IsResourceExpired(err) {
		return c.listPages(ctx, q, false)
	}
	return list, err
}

// pageLength is just enough to show that a bounded list has too many objects. Without a selector the server says
// how many remain, so where objects are large the first page has only one.
func pageLength(q object.Query, first bool) int {
	switch {
	case q.AtMost == 0:
		return pageSize
	case first && q.Selector == "" && apis.Of(q.Resource).Bulky:
		return 1
	}
	return min(pageSize, q.AtMost+1)
}

func (c *Client) listPages(ctx context.Context, q object.Query, paged bool) (*metainternalversion.List, error) {
	all := &metainternalversion.List{}
	for next := ""; ; {
		request := selecting(c.request(q, "PartialObjectMetadataList"), q)
		if paged && q.Name == "" {
			request.Param("limit", strconv.Itoa(pageLength(q, next == "")))
		}
		if next != "" {
			request.Param("continue", next)
		} else if q.At != "" {
			request.Param("resourceVersion", q.At).Param("resourceVersionMatch", "Exact")
		}
		page, err := c.read(ctx, request)
		if err != nil {
			return nil, err
		}
		position, err := eachItem(page, func(item runtime.Object) {
			held := object.Held(ctx, item)
			if held == nil {
				held = Trim(item, q)
			}
			all.Items = append(all.Items, held)
		})
		if err != nil {
			return nil, err
		}
		remaining := *cmp.Or(position.GetRemainingItemCount(), new(int64))
		if q.AtMost > 0 && len(all.Items)+int(remaining) > q.AtMost {
			return nil, object.ErrTooMany
		}
		next = position.GetContinue()
		if next == "" {
			all.ResourceVersion = position.GetResourceVersion()
			return all, nil
		}
	}
}

// Get reads the object that q names.
func (c *Client) Get(ctx context.Context, q object.Query) (object.Object, error) {
	found, err := orWhole(c, q, func() (runtime.Object, error) {
		result, err := c.read(ctx, c.request(q, "PartialObjectMetadata").Name(q.Name))
		if err != nil {
			return nil, err
		}
		return result.Get()
	})
	if err != nil {
		return nil, err
	}
	o, ok := Trim(found, q).(object.Object)
	if !ok {
		return nil, fmt.Errorf("reading %s %s: the answer is a %T", q.Resource, q.Name, found)
	}
	return o, nil
}

// Watch streams the changes after resourceVersion.
func (c *Client) Watch(ctx context.Context, q object.Query, resourceVersion string) (watch.Interface, error) {
	length := longWatch
	if !c.link.multiplexed.Load() {
		length = shortWatch
	}
	ctx, cancel := context.WithTimeout(ctx, length+silentAfter-shortWatch)
	events, err := orWhole(c, q, func() (watch.Interface, error) {
		// A server that does not know bookmarks ignores the parameter.
		return selecting(c.request(q, "PartialObjectMetadata"), q).
			Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", resourceVersion).
			Param("timeoutSeconds", strconv.Itoa(int(length.Seconds()))).Watch(ctx)
	})
	if err != nil {
		cancel()
		return nil, c.link.classify(c.Address(), err)
	}
	trimmed := make(chan watch.Event)
	proxy := watch.NewProxyWatcher(trimmed)
	go func() {
		defer close(trimmed)
		defer cancel()
		defer events.Stop()
		for event := range events.ResultChan() {
			event.Object = Trim(event.Object, q)
			select {
			case trimmed <- event:
			case <-proxy.StopChan():
				return
			}
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			utilnet.CloseIdleConnectionsFor(c.http.Transport)
		}
	}()
	return proxy, nil
}

// Log streams the last lines of a container's log, or of its previous run.
func (c *Client) Log(ctx context.Context, pod object.Ref, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	return c.get("/api/v1").Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("log").
		Param("container", options.Container).Param("previous", strconv.FormatBool(options.Previous)).
		Param("tailLines", strconv.FormatInt(*options.TailLines, 10)).Stream(ctx)
}
