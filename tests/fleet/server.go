// Package fleet is a mock API server with thousands of realistic Deployments, for what would take a real one many
// minutes to set up. It speaks protobuf over HTTP/2, and knows label selectors, pages, watches and metadata-only reads.
package fleet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
)

// Object is one of a built-in kind.
type Object interface {
	object.Object
	Marshal() ([]byte, error)
}

// write is one version of an object, encoded.
type write struct {
	change          watch.EventType
	namespace, name string
	labels          labels.Set
	encoded         []byte
	// replacedAt is the resourceVersion of the next write to the object, or 0.
	replacedAt int
}

// store has all writes to one resource. The resourceVersion of each is its position, from 1.
type store struct {
	object.Resource
	writes []*write
	latest map[[2]string]*write
	// written is closed at the next write.
	written chan struct{}
}

// Server serves what it is given. Every container's log is Log.
type Server struct {
	http *httptest.Server

	mu     sync.Mutex
	stores map[string]*store
}

// Log is what a container that crashes says.
const Log = "starting\nFATAL: cannot connect to the database: connection refused\n"

// Start returns a server that has no objects.
func Start() *Server {
	s := &Server{stores: map[string]*store{}}
	for _, r := range []object.Resource{
		object.Deployments, object.ReplicaSets, object.Pods, object.Secrets, object.ConfigMaps,
		object.Events, object.Nodes,
	} {
		s.stores[r.Plural] = &store{Resource: r, latest: map[[2]string]*write{}, written: make(chan struct{})}
	}
	s.http = httptest.NewUnstartedServer(s)
	s.http.EnableHTTP2 = true
	s.http.StartTLS()
	return s
}

// Stop ends all requests.
func (s *Server) Stop() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// URL is its address. Its certificate is self-signed, and it takes any token.
func (s *Server) URL() string { return s.http.URL }

// Apply makes the changes, in order.
func (s *Server) Apply(changes ...Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range changes {
		in, o := s.stores[c.Resource.Plural], c.Object
		version, key := len(in.writes)+1, [2]string{o.GetNamespace(), o.GetName()}
		o.SetResourceVersion(strconv.Itoa(version))
		w := &write{change: c.Type, namespace: key[0], name: key[1], labels: o.GetLabels(), encoded: encode(o)}
		if before := in.latest[key]; before != nil {
			before.replacedAt = version
		}
		in.writes, in.latest[key] = append(in.writes, w), w
		close(in.written)
		in.written = make(chan struct{})
	}
}

func encode(message interface{ Marshal() ([]byte, error) }) []byte {
	data, _ := message.Marshal() // it fails for no value of an API type
	return data
}

// request is a read of one resource.
type request struct {
	*http.Request
	*store
	namespace, name string
	selector        labels.Selector
	onlyMetadata    bool
}

func (r request) matches(w *write) bool {
	return (r.namespace == "" || r.namespace == w.namespace) && (r.name == "" || r.name == w.name) &&
		r.selector.Matches(w.labels)
}

// body relies on the metadata being the first field of every kind.
func (r request) body(w *write) []byte {
	if _, _, length := protowire.ConsumeField(w.encoded); r.onlyMetadata {
		return w.encoded[:length]
	}
	return w.encoded
}

func (r request) envelope(suffix string, body []byte) []byte {
	kind := runtime.TypeMeta{APIVersion: r.APIVersion(), Kind: r.Kind + suffix}
	if r.onlyMetadata {
		kind = runtime.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadata" + suffix}
	}
	return append([]byte("k8s\x00"), encode(&runtime.Unknown{TypeMeta: kind, Raw: body})...)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, incoming *http.Request) {
	path := strings.TrimPrefix(strings.TrimPrefix(incoming.URL.Path, "/api/v1"), "/apis/apps/v1")
	parts, query := append(strings.Split(path, "/")[1:], "", ""), incoming.URL.Query()
	r := request{Request: incoming, onlyMetadata: strings.Contains(incoming.Header.Get("Accept"), "PartialObjectMetadata")}
	if parts[0] == "namespaces" {
		r.namespace, parts = parts[1], append(parts[2:], "")
	}
	r.store = s.stores[parts[0]]
	r.selector, _ = labels.Parse(query.Get("labelSelector")) // the product has parsed it
	r.name, _ = fields.ParseSelectorOrDie(query.Get("fieldSelector")).RequiresExactMatch("metadata.name")
	switch {
	case path == "/readyz":
	case r.store == nil:
		notFound(w, "")
	case parts[2] == "log":
		_, _ = w.Write([]byte(Log))
	case parts[1] != "":
		s.get(w, r, parts[1])
	case query.Has("watch"):
		s.watch(w, r)
	default:
		s.list(w, r)
	}
}

func notFound(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(http.StatusNotFound)
	const status = `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 404, "reason": "NotFound",
		"details": {"name": %q}}`
	_, _ = fmt.Fprintf(w, status, name)
}

func (s *Server) get(w http.ResponseWriter, r request, name string) {
	s.mu.Lock()
	found := r.latest[[2]string{r.namespace, name}]
	s.mu.Unlock()
	if found == nil || found.change == watch.Deleted {
		notFound(w, name)
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	_, _ = w.Write(r.envelope("", r.body(found)))
}

// at returns what matches at a resourceVersion, or now if that is 0, beginning with the write at from.
// next is where the following page begins, or 0.
func (s *Server) at(r request, version, from, limit int) (found []*write, _, next int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	version = cmp.Or(version, len(r.writes))
	for i := from; i < version; i++ {
		w := r.writes[i]
		if w.change == watch.Deleted || (w.replacedAt != 0 && w.replacedAt <= version) || !r.matches(w) {
			continue
		}
		if limit > 0 && len(found) == limit {
			return found, version, i
		}
		found = append(found, w)
	}
	return found, version, 0
}

func (s *Server) list(w http.ResponseWriter, r request) {
	var version, from int
	_, _ = fmt.Sscan(r.URL.Query().Get("continue"), &version, &from) // the first page has none
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
	found, version, next := s.at(r, version, from, limit)
	position := metav1.ListMeta{ResourceVersion: strconv.Itoa(version)}
	if next != 0 {
		position.Continue = fmt.Sprint(version, next)
	}
	body := encode(&corev1.PodList{ListMeta: position}) // all lists have one layout
	for _, each := range found {
		body = protowire.AppendBytes(protowire.AppendTag(body, 2, protowire.BytesType), r.body(each))
	}
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	_, _ = w.Write(r.envelope("List", body))
}

func (s *Server) watch(w http.ResponseWriter, r request) {
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
	send := func(change watch.EventType, each *write) {
		raw := runtime.RawExtension{Raw: r.envelope("", r.body(each))}
		event := encode(&metav1.WatchEvent{Type: string(change), Object: raw})
		_, _ = w.Write(slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event))
	}
	version, err := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	if err != nil {
		var existing []*write
		existing, version, _ = s.at(r, 0, 0, 0)
		for _, each := range existing {
			send(watch.Added, each)
		}
	}
	for {
		s.mu.Lock()
		news, written := r.writes[version:], r.written
		s.mu.Unlock()
		for _, each := range news {
			if version++; r.matches(each) {
				send(each.change, each)
			}
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-written:
		case <-r.Context().Done():
			return
		}
	}
}
