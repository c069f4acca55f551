package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/cluster/saved"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
	"settled.k8s/modules/options"
)

// Explained is the result of Explain.
type Explained struct {
	report.Result
	Explanations []report.Explanation `json:"explanations"`
}

// Explain returns the command that looks once, and says how each object was judged.
func Explain() ansible.Module {
	m := Module()
	m.Name, m.Summary, m.Run = "explain", "Say which rule judges an object, and on what evidence", explain
	unused := []string{
		"definition", "match_images", "as_written", "on_delete", "include", "hidden_fields", "wait", "wait_sleep",
		"wait_for_cluster", "progress", "artifacts_dir",
	}
	m.Options = slices.DeleteFunc(m.Options, func(o ansible.Option) bool { return slices.Contains(unused, o.Name) })
	src := slices.IndexFunc(m.Options, func(o ansible.Option) bool { return o.Name == "src" })
	m.Options[src].Doc = "Judge the objects saved in this file, or in - for standard input, or replay a folder of " +
		"evidence. No cluster is asked."
	return m
}

// cluster is a live one, or a file.
type cluster interface {
	wait.Source
	options.Discovery
}

func explain(ctx context.Context, call ansible.Call) (any, error) {
	open := inCluster
	if call.Values.Has("src") {
		open = inFile
	}
	source, requests, err := open(ctx, call)
	if err != nil {
		return nil, err
	}
	call.Begin(options.Judging)
	for i := range requests {
		requests[i].Explain, requests[i].KeepObject = true, true
	}
	reporter := report.Reporter{Secrets: call.Secrets, Once: true}
	how := options.Wait(call, reporter, nil)
	file, isFile := source.(*saved.Cluster)
	if isFile {
		how.Answered = func() { call.EndSteps(); file.Rewind() }
	}
	waited := wait.Run(ctx, source, goals(requests, ""), how)
	if isFile {
		waited.Warnings, waited.Refusals = nil, nil // they speak of rights, for what is merely not in the file
	}
	options.WarnOfUnmatchedRules(ctx, source, &waited, policies(requests)...)
	return Explained{reporter.Result(waited), reporter.Explain(waited.Results)}, nil
}

func inCluster(ctx context.Context, call ansible.Call) (cluster, []request, error) {
	requests, err := readRequests(call)
	if err != nil {
		return nil, nil, err
	}
	client, err := options.AwaitCluster(ctx, call, options.Connect)
	if err != nil {
		return nil, nil, err
	}
	for i, r := range requests {
		requests[i].Namespace = cmp.Or(r.Namespace, client.Namespace)
	}
	return client, requests, nil
}

// inFile returns a request for each object of the file that is named, or with no name for each that has no owner in it.
func inFile(_ context.Context, call ansible.Call) (cluster, []request, error) {
	if call.Values.Has("http") {
		return nil, nil, saved.ErrNoProxy
	}
	call.Begin(ansible.Reading("the objects in src"))
	file, err := readSaved(call.Values)
	if err != nil {
		return nil, nil, reason.InvalidArguments.Errorf("%w", err)
	}
	wanted := file.Roots()
	if call.Values.Has("name") || call.Values.Has("kind") || call.Values.Has("targets") {
		wanted, err = named(call, file)
		if err != nil {
			return nil, nil, err
		}
	}
	if len(wanted) == 0 {
		return nil, nil, reason.InvalidArguments.Errorf("src: it holds only events; save their objects with them")
	}
	var r request
	r.Options, err = readPolicy(call, call.Values)
	if err != nil {
		return nil, nil, reason.InvalidArguments.Errorf("%w", err)
	}
	requests := make([]request, len(wanted))
	for i, ref := range wanted {
		r.Kind, r.Namespace, r.Name = ref.Spelling(), ref.Namespace, ref.Name
		requests[i] = r
	}
	return file, requests, nil
}

func readSaved(v ansible.Values) (*saved.Cluster, error) {
	if v.Has("label_selectors") || v.Has("field_selectors") {
		return nil, errors.New("selectors do not go with a file; name the objects, or none for all of them")
	}
	data, err := readSource(v.String("src"))
	if err != nil {
		return nil, fmt.Errorf("src: %w", err)
	}
	objects, err := manifest.Whole(data)
	for _, o := range objects {
		err = cmp.Or(err, checkKind(object.Kind{Name: o.GetKind(), APIVersion: o.GetAPIVersion()}))
	}
	if err == nil && len(objects) == 0 {
		err = errors.New("it holds no objects")
	}
	if err != nil {
		return nil, fmt.Errorf("src: %w", err)
	}
	return saved.New(objects, cmp.Or(v.String("namespace"), "default"))
}

func named(call ansible.Call, file *saved.Cluster) (refs []object.Ref, err error) {
	call.Values = ansible.Values{}.Over(call.Values)
	delete(call.Values, "src")
	requests, err := readRequests(call)
	for _, r := range requests {
		if r.HTTP != nil {
			return nil, saved.ErrNoProxy
		}
		matching := file.Matching(func(resource object.Resource, o object.Object) bool {
			placed := r.Namespace == "" || !resource.Namespaced || r.Namespace == o.GetNamespace()
			return apis.Means(r.Kind, resource) && placed && (r.Name == "" || r.Name == o.GetName())
		})
		if matching == nil {
			what := object.Ref{Kind: r.Kind.Name, Namespace: r.Namespace, Name: r.Name}
			return nil, reason.InvalidArguments.Errorf("the file has no %s", redact.Quote(what.String()))
		}
		refs = append(refs, matching...)
	}
	return refs, err
}
