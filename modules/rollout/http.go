package rollout

import (
	"errors"
	"fmt"
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/httpcheck"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/reason"
)

func httpOption() ansible.Option {
	return ansible.Option{
		Name: "http", Type: ansible.Dict,
		Doc: "A Service or a Pod must also answer a GET, which is sent every second through the API server's proxy.",
		Options: []ansible.Option{
			{Name: "path", Type: ansible.String, FreeText: true, Default: "/", Doc: "The path, which may have a query."},
			{
				Name: "port", Type: ansible.String,
				Doc: "A number or a name. Without it: `http` or 80, `web` or 8080, `https` or 443, or else the first.",
			},
			{
				Name: "scheme", Type: ansible.String, Choices: []string{"http", "https"},
				Doc: "Without it, `https` for a port of that name, 443 and 8443. The certificate is not checked.",
			},
			{
				Name: "status", Type: ansible.List, Elements: ansible.Int,
				Doc: "The status that it must have, or several. Without it, any 2xx. A redirect is not followed.",
			},
			{
				Name: "contains", Type: ansible.String, FreeText: true, NotesBlank: true,
				Doc: "Text that the first MiB of the body must have.",
			},
		},
	}
}

func readHTTP(target ansible.Values) (_ *httpcheck.Check, err error) {
	if !target.Has("http") {
		return nil, nil
	}
	v := target.Dict("http")
	check := &httpcheck.Check{Scheme: v.String("scheme"), Contains: v.String("contains")}
	if check.Path, err = httpcheck.ParsePath(v.String("path")); err != nil {
		return nil, fmt.Errorf("http.path: %w", err)
	}
	if check.Port, err = httpcheck.ParsePort(v.String("port")); err != nil {
		return nil, fmt.Errorf("http.port: %w", err)
	}
	if v.Blank("contains") {
		return nil, errors.New("http.contains is empty; for any body, leave it out")
	}
	for _, entry := range v.List("status") {
		status, _ := entry.(int)
		if status < 200 || status > 599 {
			return nil, fmt.Errorf("http.status: expected 200 to 599, got %d", status)
		}
		check.Status = append(check.Status, status)
	}
	return check, nil
}

var errNoProxy = errors.New("http goes only with a Service or a Pod; name a workload's Service, or select its pods")

// asksHTTP reports whether the request has an object that would be held to the option.
func (r request) asksHTTP() bool {
	return r.HTTP != nil && slices.ContainsFunc(r.asked(), func(item manifest.Item) bool {
		kind, _ := registry.Known(item.Kind)
		return httpcheck.Takes(kind.Resource)
	})
}

// checkHTTP refuses an http that nothing would be held to. Beside a Service or a Pod, other kinds pass it by.
func checkHTTP(requests []request) error {
	given := slices.ContainsFunc(requests, func(r request) bool { return r.HTTP != nil && len(r.asked()) > 0 })
	if given && !slices.ContainsFunc(requests, request.asksHTTP) {
		return reason.InvalidArguments.Errorf("%w", errNoProxy)
	}
	return nil
}
