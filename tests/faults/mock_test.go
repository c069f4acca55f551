package faults_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type dict = map[string]any

type resource struct {
	group, plural, kind, short string
	namespaced                 bool
}

// resources are in the order of discovery. Those of cache.test stand for any server whose lists cannot be believed.
var resources = []resource{
	{"build.openshift.io", "builds", "Build", "", true},
	{"image.openshift.io", "imagestreams", "ImageStream", "is", true},
	{"image.openshift.io", "imagestreamtags", "ImageStreamTag", "istag", true},
	{"image.openshift.io", "imagetags", "ImageTag", "itag", true},
	{"project.openshift.io", "projects", "Project", "", false},
	{"config.openshift.io", "builds", "Build", "", false},
	{"config.openshift.io", "projects", "Project", "", false},
	{"cache.test", "widgets", "Widget", "", true},
	{"other.test", "widgets", "Widget", "", true},
}

// mock plays what openshift-apiserver does (imagestreamtag/rest.go, imagetag/rest.go, project/proxy/proxy.go).
// No list heeds a selector, and no watch brings anything.
type mock struct {
	// objects has the fields of each, by "plural.group/name".
	objects map[string]dict
	// unlisted objects are left out of lists, and forbidden ones may not be read by name.
	unlisted, forbidden []string
	// down groups answer 503. They are stale in discovery, or with omitsDown not in it.
	down      []string
	omitsDown bool
	// noRoute makes a proxy answer everything with a 404 page.
	noRoute bool
	onlyGet bool
	// changes are made before the request of that number is answered.
	changes map[int]func(*mock)

	mu       sync.Mutex
	requests []string
}

// incidental requests are not counted, since they come in any order.
var incidental = regexp.MustCompile(`^/(readyz|api/|apis/(apps|batch|argoproj))`)

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	if !incidental.MatchString(r.URL.Path) {
		m.requests = append(m.requests, r.URL.RequestURI())
		if change := m.changes[len(m.requests)]; change != nil {
			change(m)
		}
	}
	code, answer := m.answer(r)
	m.mu.Unlock()
	if answer == nil && code == http.StatusNotFound {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	if answer != nil {
		_ = json.NewEncoder(w).Encode(answer)
		return
	}
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func failure(code int, reason string, details dict) (int, dict) {
	return code, dict{
		"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": reason,
		"details": details,
	}
}

func (m *mock) answer(r *http.Request) (int, dict) {
	parts := strings.Split(strings.Replace(r.URL.Path, "/namespaces/shop/", "/", 1), "/")[1:]
	switch {
	case m.noRoute:
		return http.StatusNotFound, nil
	case parts[0] == "readyz":
		return http.StatusOK, dict{}
	case r.URL.Path == "/api":
		return http.StatusOK, dict{"items": []dict{group("", []dict{discovered(resource{plural: "pods", kind: "Pod"})})}}
	case r.URL.Path == "/apis":
		return http.StatusOK, m.discovery()
	case parts[0] == "api" || parts[1] == "apps" || parts[1] == "batch":
		return failure(http.StatusForbidden, "Forbidden", nil)
	case slices.Contains(m.down, parts[1]):
		return failure(http.StatusServiceUnavailable, "ServiceUnavailable", nil)
	}
	for _, each := range resources {
		if len(parts) > 3 && each.group == parts[1] && each.plural == parts[3] {
			return m.read(each, strings.Join(parts[4:], ""), r)
		}
	}
	return http.StatusNotFound, nil
}

func group(name string, served []dict) dict {
	version := dict{"version": "v1", "resources": served}
	if served == nil {
		version["freshness"] = "Stale"
	}
	return dict{"metadata": dict{"name": name}, "versions": []dict{version}}
}

func discovered(r resource) dict {
	return dict{
		"resource": r.plural, "responseKind": dict{"kind": r.kind}, "shortNames": strings.Fields(r.short),
		"scope": map[bool]string{true: "Namespaced", false: "Cluster"}[r.namespaced], "verbs": []string{"get", "list"},
	}
}

func (m *mock) discovery() dict {
	var order []string
	served := map[string][]dict{}
	for _, each := range resources {
		down := slices.Contains(m.down, each.group)
		if !down || !m.omitsDown {
			order = append(order, each.group)
		}
		if !down {
			served[each.group] = append(served[each.group], discovered(each))
		}
	}
	var groups []dict
	for _, name := range slices.Compact(order) {
		groups = append(groups, group(name, served[name]))
	}
	return dict{"items": groups}
}

func (m *mock) read(r resource, name string, request *http.Request) (int, dict) {
	prefix, query, isTag := r.plural+"."+r.group+"/", request.URL.Query(), strings.HasSuffix(r.plural, "tags")
	switch {
	case slices.Contains(m.forbidden, name) || (name == "" && m.onlyGet):
		return failure(http.StatusForbidden, "Forbidden", nil)
	case name != "" && m.objects[prefix+name] == nil:
		return failure(http.StatusNotFound, "NotFound", dict{"name": name, "group": r.group, "kind": r.plural})
	case name != "":
		return http.StatusOK, r.object(name, m.objects[prefix+name])
	case query.Has("watch") && isTag:
		return failure(http.StatusMethodNotAllowed, "MethodNotAllowed", nil)
	case query.Has("watch"):
		return http.StatusOK, nil
	}
	items := []dict{}
	for key, fields := range m.objects {
		name, ofResource := strings.CutPrefix(key, prefix)
		if ofResource && !slices.Contains(m.unlisted, name) && (!isTag || !query.Has("fieldSelector")) {
			items = append(items, r.object(name, fields))
		}
	}
	return http.StatusOK, dict{"apiVersion": r.group + "/v1", "kind": r.kind + "List", "items": items}
}

func (r resource) object(name string, fields dict) dict {
	stream, _, _ := strings.Cut(name, ":") // all its tags have a stream's UID
	metadata := dict{"name": name, "uid": stream, "creationTimestamp": "2020-01-01T00:00:00Z"}
	if r.namespaced {
		metadata["namespace"] = "shop"
	}
	o := dict{"apiVersion": r.group + "/v1", "kind": r.kind, "metadata": metadata}
	maps.Copy(o, fields)
	return o
}
