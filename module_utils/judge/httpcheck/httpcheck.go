// Package httpcheck is the option http: a GET that a Service or a Pod must answer.
package httpcheck

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// This much of a response is kept for the report, which masks it before it cuts it further.
const keptBody = 4 << 10

// Check is the request, and what its answer must be. Only Path is required.
type Check struct {
	// Path is from ParsePath, and Port from ParsePort.
	Path, Port, Scheme string
	// Status lists those that pass. Without it, any 2xx does.
	Status   []int
	Contains string
}

// ParsePath returns a path, with its query, that cannot lead out of the proxy's own.
func ParsePath(given string) (string, error) {
	address, err := url.Parse(given)
	if err != nil || address.Scheme != "" || strings.HasPrefix(given, "//") {
		return "", errors.New("expected a path such as /healthz, without a scheme or a host")
	}
	if slices.ContainsFunc(strings.Split(address.Path, "/"), func(s string) bool { return s == ".." || s == "." }) {
		return "", errors.New("it may not have . or .. between its slashes")
	}
	path := "/" + strings.TrimPrefix(address.EscapedPath(), "/")
	if address.RawQuery != "" {
		path += "?" + strings.ReplaceAll(address.RawQuery, " ", "%20")
	}
	return path, nil
}

// ParsePort accepts a number, a name, or nothing.
func ParsePort(given string) (string, error) {
	problems := validation.IsDNS1123Label(given)
	if number, err := strconv.Atoi(given); err == nil {
		problems = validation.IsValidPortNum(number)
	}
	if given != "" && len(problems) > 0 {
		return "", errors.New("expected a number from 1 to 65535, or a port's name")
	}
	return given, nil
}

// Takes reports whether the API server has a proxy to the resource's objects that the option may use.
func Takes(r object.Resource) bool { return r.Group == "" && (r.Kind == "Service" || r.Kind == "Pod") }

// Judge holds a ready verdict back until its object answers as it must.
func (c *Check) Judge(in verdict.Input, v verdict.Verdict, resource object.Resource, o object.Object) verdict.Verdict {
	if c == nil || !Takes(resource) || v.State != verdict.Ready || v.Err != nil {
		return v
	}
	port, found := choosePort(o, intstr.Parse(c.Port))
	if !found {
		return v.Wait(reason.NotServing, "has no TCP port %s", cmp.Or(c.Port, "at all")).Conclude()
	}
	response, seen := in.Proxy(object.ProxyRequest{
		Resource: resource, Namespace: o.GetNamespace(), Name: o.GetName(),
		Scheme: cmp.Or(c.Scheme, port.scheme()), Port: port.number, Path: c.Path, Once: in.Once,
	})
	if seen.State != object.Loaded {
		return v.Unread(seen)
	}
	path, _, _ := strings.Cut(c.Path, "?") // a query may hold a token
	request := fmt.Sprintf("GET %s on port %d", path, port.number)
	passed := v
	v.Says = verdict.Statement{}
	switch status := response.Status; {
	case status == 0:
		return v.Wait(reason.NotServing, "has not answered %s", request).Because(response.Failure)
	case !slices.Contains(c.Status, status) && (len(c.Status) > 0 || status/100 != 2):
		v = v.Wait(reason.NotServing, "answers %s with %d, not %s", request, status, c.wantedStatus())
	case !strings.Contains(response.Body, c.Contains):
		v = v.Wait(reason.NotServing, "answers %s with %d, but without the text in contains", request, status)
	default:
		passed.Hints.Confirm = true // the answer may be from before another target's rollout ended
		return passed.Then(", and answers %s with %d", request, status)
	}
	body := response.Body[:min(len(response.Body), keptBody)]
	v.Clues.Response = verdict.Response{Body: body, From: podsBehind(in, o)}
	return v.Conclude()
}

func (c *Check) wantedStatus() string {
	var words []string
	for _, status := range c.Status {
		words = append(words, strconv.Itoa(status))
	}
	return cmp.Or(strings.Join(words, " or "), "2xx")
}
