package openshift

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/lazy"
)

var (
	imageStreams = object.Namespaced("image.openshift.io", "imagestreams", "ImageStream")
	builds       = object.Namespaced("build.openshift.io", "builds", "Build")
)

// An image trigger makes an ImageStream's tag the source of a workload, and so the Build that pushes to that tag
// (openshift-controller-manager pkg/image/controller/trigger).
func init() {
	registry.Extend(deploymentConfigs.GroupKind(), registry.Extension{Links: triggerLinks(configTriggers)})
	annotated := registry.Extension{Links: triggerLinks(annotatedTriggers)}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		registry.Extend(schema.GroupKind{Group: "apps", Kind: kind}, annotated)
	}
}

// trigger keeps one container at the image of a tag.
type trigger struct {
	namespace, stream, tag string
	container, image       string
}

func newTrigger(from corev1.ObjectReference, namespace, container string, images map[string]string) (trigger, bool) {
	stream, tag, _ := strings.Cut(from.Name, ":")
	image, exists := images[container]
	t := trigger{cmp.Or(from.Namespace, namespace), stream, cmp.Or(tag, "latest"), container, image}
	valid := len(validation.IsDNS1123Label(t.namespace))+len(content.IsPathSegmentName(stream)) == 0
	return t, from.Kind == "ImageStreamTag" && stream != "" && exists && valid
}

func configTriggers(o object.Object) (all []trigger) {
	dc, _ := o.(*openshiftv1.DeploymentConfig)
	if dc == nil || dc.Spec.Template == nil {
		return nil
	}
	for _, each := range dc.Spec.Triggers {
		params := cmp.Or(each.ImageChangeParams, &openshiftv1.DeploymentTriggerImageChangeParams{})
		for _, name := range params.ContainerNames {
			t, ok := newTrigger(params.From, dc.Namespace, name, rule.ImagesOf(&dc.Spec.Template.Spec))
			if ok && params.Automatic {
				all = append(all, t)
			}
		}
	}
	return all
}

// triggeredField is the end of a fieldPath, which picks a container by its name or by its place.
var triggeredField = lazy.Regexp(`\.(containers|initContainers)\[(?:\?\(@\.name=="(.+)"\)|(\d+))\]\.image$`)

// annotatedTriggers reads the annotation as library-go's pkg/image/trigger does. A malformed one triggers nothing.
func annotatedTriggers(o object.Object) (all []trigger) {
	var declared []struct {
		From      corev1.ObjectReference
		FieldPath string
		Paused    bool
	}
	annotation := o.GetAnnotations()["image.openshift.io/triggers"]
	if annotation == "" || json.Unmarshal([]byte(annotation), &declared) != nil {
		return nil
	}
	for _, each := range declared {
		field := triggeredField().FindStringSubmatch(each.FieldPath)
		if field == nil || each.Paused {
			continue
		}
		for i, container := range object.Maps(o, "spec", "template", "spec", field[1]) {
			name, image := fmt.Sprint(container["name"]), fmt.Sprint(container["image"])
			t, ok := newTrigger(each.From, o.GetNamespace(), name, map[string]string{name: image})
			if ok && (field[2] == name || field[3] == strconv.Itoa(i)) {
				all = append(all, t)
			}
		}
	}
	return all
}

func triggerLinks(triggersOf func(object.Object) []trigger) rule.LinkFunc {
	return func(c *rule.Context, o object.Object) (none rule.Links) {
		if triggers := triggersOf(o); len(triggers) > 0 {
			return sourcesOf(c, triggers)
		}
		return none
	}
}

// sourcesOf also gives the option images the digests that the triggers write.
func sourcesOf(c *rule.Context, triggers []trigger) (links rule.Links) {
	byStream := map[object.Ref][]trigger{}
	for _, t := range triggers {
		ref := imageStreams.Ref(t.namespace, t.stream)
		byStream[ref] = append(byStream[ref], t)
	}
	for _, ref := range slices.SortedFunc(maps.Keys(byStream), func(a, b object.Ref) int {
		return cmp.Compare(a.String(), b.String())
	}) {
		used := byStream[ref]
		link := rule.Link{Resource: imageStreams, Namespace: ref.Namespace, Name: ref.Name}
		var s stream
		if !c.IgnoreSources {
			s = streamOf(c.Read(link.Query()).One())
		}
		for _, t := range used {
			c.Images = s.resolve(c.Images, t.container)
			links.Sources = append(links.Sources, t.build(s))
		}
		links.Sources = append(links.Sources, rule.Source{
			Link: link, Rule: importsOf(used), Lacks: func([]object.Object) string { return s.lacking(used) },
		})
	}
	return links
}

// build is the newest Build that pushes to the tag, unless the tag has got an image since that began.
func (t trigger) build(s stream) rule.Source {
	latest := s.latest(t.tag)
	pushesAnew := func(build object.Object) bool {
		to := func(field string) string { return object.Text(build, "spec", "output", "to", field) }
		name, tag, _ := strings.Cut(to("name"), ":")
		began := buildTime(build, "startTimestamp", "completionTimestamp")
		return to("kind") == "ImageStreamTag" && cmp.Or(to("namespace"), t.namespace) == t.namespace &&
			name == t.stream && cmp.Or(tag, "latest") == t.tag && (began.IsZero() || !latest.Created.After(began))
	}
	judge := func(c *rule.Context, build object.Object) verdict.Verdict {
		v := registry.Of(builds).Rule(c, build)
		since := cmp.Or(buildTime(build, "completionTimestamp"), build.GetCreationTimestamp().Time)
		phase := object.Text(build, "status", "phase")
		v.Hints.Routine = latest.Image != "" && phase != "Running" && (phase == "Cancelled" || isPast(c, since))
		return v
	}
	return rule.Source{
		Link: rule.Link{Resource: builds, Namespace: t.namespace, Where: pushesAnew}, Newest: true, Rule: judge,
	}
}

// buildTime returns the first of the status's times that is set, or zero.
func buildTime(build object.Object, fields ...string) (at time.Time) {
	for _, field := range slices.Backward(fields) {
		if parsed, err := time.Parse(time.RFC3339, object.Text(build, "status", field)); err == nil {
			at = parsed
		}
	}
	return at
}

// isPast reports whether an import or a Build has been stuck or failed for so long that it is no longer the change
// that anybody waits for.
func isPast(c *rule.Context, since time.Time) bool { return c.ServerTime().Sub(since) > time.Hour }
