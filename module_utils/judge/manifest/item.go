package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/textfile"
)

// Item is what a wait needs to know of an object in a manifest.
type Item struct {
	Kind            object.Kind
	Namespace, Name string
	// GenerateName is set, and Name is empty, only in a release's manifest and for a hook.
	GenerateName string
	Labels       map[string]any
	// Images maps container names to images, for an object that runs pods.
	Images map[string]string
	// Template is set for such an object too, if the manifest has its containers.
	Template *rule.Template
	// TTL is set for a Job that deletes itself once it has finished.
	TTL  *time.Duration
	Hook Hook
	// Owners are set for an object that was saved from a cluster.
	Owners []metav1.OwnerReference
	// Stored is the version that was saved, or that a task has written.
	Stored object.Stored
}

// ErrNotApplied is for the result of a task that made nothing, because it was skipped or ran in check mode.
var ErrNotApplied = errors.New("it is the result of a task that made no object")

var errTooMany = fmt.Errorf("holds more than the limit of %d objects", MaxObjects)

// From reads a definition: text, an object, a list of them, or a registered result of kubernetes.core.
// What a task has deleted counts only if deleted is set.
func From(definition any, deleted bool) ([]Item, error) {
	c := &collector{strict: true, deleted: deleted}
	err := c.addDefinition(definition)
	if err == nil && len(c.items) == 0 && c.notApplied {
		return nil, ErrNotApplied
	}
	return c.items, err
}

type collector struct {
	strict, deleted bool
	items           []Item
	// notApplied is set once a result was passed over because its task made nothing.
	notApplied bool
	// inResult is set within a registered result, whose objects the server has accepted.
	inResult bool
	// each, if set, is shown the fields of every item.
	each func(map[string]any)
}

func (c *collector) addDefinition(definition any) error {
	entries, isList := definition.([]any)
	if !isList {
		entries = []any{definition}
	}
	for i, entry := range entries {
		source, isText := entry.(string)
		if !isText {
			if err := c.add(entry, fmt.Sprintf("item %d", i+1), 0); err != nil {
				return err
			}
			continue
		}
		data, err := textfile.Decode([]byte(source))
		if err != nil {
			return err
		}
		items, err := Parse(data)
		if err != nil {
			return err
		}
		c.items = append(c.items, items...)
		if len(c.items) > MaxObjects {
			return errTooMany
		}
	}
	return nil
}

func (c *collector) add(value any, where string, depth int) error {
	if depth > jsonlimit.MaxDepth {
		return fmt.Errorf("nests deeper than the limit of %d levels", jsonlimit.MaxDepth)
	}
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		for i, entry := range value {
			if err := c.add(entry, fmt.Sprintf("%s, item %d", where, i+1), depth+1); err != nil {
				return err
			}
		}
		return nil
	case map[string]any:
		return c.addDict(value, where, depth)
	}
	return fmt.Errorf("%s is not a Kubernetes object; a file's name belongs in src", where)
}

func (c *collector) addDict(fields map[string]any, where string, depth int) error {
	kind, name := word(fields, "kind"), word(fields, "metadata", "name")
	if items, has := fields["items"]; has && name == "" && strings.HasSuffix(strings.ToLower(kind), "list") {
		return c.add(inheritKind(items, kind[:len(kind)-len("list")], fields["apiVersion"]), where, depth+1)
	}
	if c.strict && !c.inResult {
		if what := notAManifest(fields); what != "" {
			return fmt.Errorf("%s is %s", where, what)
		}
		identity := []byte(kind + " " + name + " " + word(fields, "metadata", "namespace"))
		if placeholder().Match(identity) {
			return fmt.Errorf("%s has a placeholder in its name or namespace, so it is %s", where, howToRender(identity))
		}
	}
	if kind == "" {
		return c.addResult(fields, where, depth)
	}
	generateName, hook := word(fields, "metadata", "generateName"), hookOf(fields)
	switch {
	case name == "" && generateName == "" && fields["apiVersion"] == nil && fields["metadata"] == nil:
		return fmt.Errorf("%s has no apiVersion and no metadata.name, %s", where, notAnObject)
	case name == "" && generateName == "":
		return fmt.Errorf("%s: the %s has no metadata.name", where, phrase.Head(kind, 100))
	case name == "" && c.strict && hook == NoHook:
		return fmt.Errorf("%s: the %s has only a generateName; pass the registered result, which has its name", where, kind)
	case len(c.items) == MaxObjects:
		return errTooMany
	}
	item := Item{
		Kind:      object.Kind{Name: kind, APIVersion: word(fields, "apiVersion")},
		Namespace: word(fields, "metadata", "namespace"), Name: name,
	}
	item.GenerateName, item.Hook = generateName, hook
	item.Owners, item.Stored = (&unstructured.Unstructured{Object: fields}).GetOwnerReferences(), storedOf(fields)
	item.Labels, _ = field(fields, "metadata", "labels").(map[string]any)
	if known := registry.Spelled(item.Kind); known.Takes.Images {
		item.Images, item.Template = Images(fields), rule.TemplateOf(fields)
		if known.Lifecycle.Expired != nil {
			item.TTL = ttlOf(fields)
		}
	}
	if c.each != nil && name != "" {
		c.each(fields)
	}
	c.items = append(c.items, item)
	return nil
}

func storedOf(fields map[string]any) object.Stored {
	generation, _ := strconv.ParseFloat(word(fields, "metadata", "generation"), 64) // many kinds have none
	return object.Stored{
		UID: types.UID(word(fields, "metadata", "uid")), Generation: int64(generation),
		ResourceVersion: word(fields, "metadata", "resourceVersion"),
	}
}

// addResult unwraps what kubernetes.core.k8s and k8s_info register, with or without a loop.
func (c *collector) addResult(fields map[string]any, where string, depth int) error {
	if fields["failed"] == true {
		return fmt.Errorf("%s is the result of a task that failed", where)
	}
	// Some versions of `helm template` begin with the OCI chart that they have pulled.
	pulled := len(fields) == 2 && fields["Pulled"] != nil && fields["Digest"] != nil
	if len(fields) == 0 || pulled || (fields["method"] == "delete" && !c.deleted) {
		return nil
	}
	made, _ := fields["result"].(map[string]any)
	if fields["method"] == "delete" {
		// A deletion returns the object while it lingers, and a Status or nothing for one that is gone.
		if len(made) == 0 || word(made, "kind") == "Status" {
			c.notApplied = true
			return nil
		}
		return c.add(made, where, depth+1)
	}
	// In check mode, kubernetes.core returns the object that it would make, which the server has not stored.
	dryRun := fields["method"] != nil && fields["changed"] == true && made["kind"] != nil
	if fields["skipped"] == true || (dryRun && word(made, "metadata", "resourceVersion") == "") {
		c.notApplied = true
		return nil
	}
	// community.okd.openshift_process returns both: its objects as resources, and their Template as result.
	for _, key := range []string{"results", "resources", "result"} {
		inner, has := fields[key]
		if _, isList := inner.([]any); isList || (has && key == "result") {
			defer func(before bool) { c.inResult = before }(c.inResult)
			c.inResult = true
			return c.add(inner, where, depth+1)
		}
	}
	if !c.strict {
		return nil
	}
	if fields["metadata"] != nil {
		return fmt.Errorf("%s has no kind", where)
	}
	return fmt.Errorf("%s has no kind, %s", where, notAnObject)
}

// inheritKind completes the items of a typed list such as DeploymentList, which the server sends without a kind.
func inheritKind(items any, kind string, apiVersion any) any {
	list, _ := items.([]any)
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && kind != "" {
			fields["kind"], fields["apiVersion"] = kind, apiVersion
		}
	}
	return items
}

// Images maps the containers of a pod or a workload to their images.
func Images(fields map[string]any) map[string]string {
	spec, isTemplate := field(fields, "spec", "template", "spec").(map[string]any)
	if !isTemplate {
		spec, _ = fields["spec"].(map[string]any)
	}
	found := map[string]string{}
	for _, key := range []string{"initContainers", "containers"} {
		containers, _ := spec[key].([]any)
		for _, container := range containers {
			if container, ok := container.(map[string]any); ok {
				found[word(container, "name")] = word(container, "image")
			}
		}
	}
	return found
}

func field(fields map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	return value
}

func word(fields map[string]any, path ...string) string {
	switch value := field(fields, path...).(type) {
	case nil, map[string]any, []any:
		return ""
	default:
		return strings.TrimSpace(fmt.Sprint(value))
	}
}
