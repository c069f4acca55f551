package openshift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	imagev1 "github.com/openshift/api/image/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	tags := schema.GroupKind{Group: imageStreams.Group, Kind: "ImageStreamTag"}
	registry.Extend(tags, registry.Extension{Missing: missingTag})
}

// missingTag asks the stream. A tag does not exist until its first import has succeeded.
func missingTag(c *rule.Context, v verdict.Verdict) verdict.Verdict {
	name, tag, _ := strings.Cut(v.Subject.Name, ":")
	s := streamOf(c.Read(rule.Link{Resource: imageStreams, Namespace: v.Subject.Namespace, Name: name}.Query()).One())
	if _, failure := s.importing(tag); failure != nil && name != "" {
		v = v.Wait(v.Reason, "does not exist, as its import has failed").Because(failure.Message)
		if !s.spec(tag).ImportPolicy.Scheduled {
			return v.As(verdict.Failed, reason.OperationFailed)
		}
	}
	return v
}

// stream is an ImageStream. One that is missing, or may not be read, has no tags.
type stream struct{ imagev1.ImageStream }

func streamOf(o object.Object) (s stream) {
	if o != nil {
		_ = object.Decode(o, &s.ImageStream) // a field of the wrong type stays empty
	}
	return s
}

func (s stream) spec(tag string) imagev1.TagReference {
	if i := slices.IndexFunc(s.Spec.Tags, func(each imagev1.TagReference) bool { return each.Name == tag }); i >= 0 {
		return s.Spec.Tags[i]
	}
	return imagev1.TagReference{}
}

func (s stream) history(tag string) imagev1.NamedTagEventList {
	if i := slices.IndexFunc(s.Status.Tags, func(each imagev1.NamedTagEventList) bool { return each.Tag == tag }); i >= 0 {
		return s.Status.Tags[i]
	}
	return imagev1.NamedTagEventList{}
}

// latest is the tag's image. It is empty if there is none.
func (s stream) latest(tag string) imagev1.TagEvent {
	if items := s.history(tag).Items; len(items) > 0 {
		return items[0]
	}
	return imagev1.TagEvent{}
}

// importing reports whether the tag's spec is ahead of its image, and the failure of that import if it has failed
// (openshift-controller-manager pkg/image/controller, tagNeedsImport).
func (s stream) importing(tag string) (ahead bool, failure *imagev1.TagEventCondition) {
	spec := s.spec(tag)
	if spec.From == nil || spec.From.Kind != "DockerImage" || spec.Reference || spec.Generation == nil {
		return false, nil
	}
	for _, c := range s.history(tag).Conditions {
		if c.Type == imagev1.ImportSuccess && c.Status == corev1.ConditionFalse && c.Generation >= *spec.Generation {
			return true, &c
		}
	}
	return *spec.Generation > s.latest(tag).Generation, nil
}

// importsOf is the rule for a stream of which only the triggers' tags matter.
func importsOf(triggers []trigger) rule.Func {
	return func(c *rule.Context, o object.Object) verdict.Verdict {
		s, v := streamOf(o), c.Base.Pass("has its images")
		for _, t := range triggers {
			judged := s.judgeImport(c, t.tag)
			if judged.State != verdict.Ready && (v.State == verdict.Ready || v.Hints.Routine) {
				v = judged
			}
		}
		return v
	}
}

func (s stream) judgeImport(c *rule.Context, tag string) verdict.Verdict {
	ahead, failure := s.importing(tag)
	spec, latest := s.spec(tag), s.latest(tag)
	switch {
	case !ahead:
		return c.Base.Pass("has its image")
	case failure == nil:
		return c.Base.Progress("is importing %s as the tag %s", spec.From.Name, tag)
	}
	v := c.Base.Fail(reason.OperationFailed, "cannot import %s as the tag %s", spec.From.Name, tag)
	v = v.Because(cmp.Or(failure.Message, failure.Reason)).Conclude()
	// The status has the repository that an image came from, but not its tag. A scheduled import that fails takes one
	// generation, and a new tag takes another before it.
	wanted, _ := rule.ParseImage(spec.From.Name)
	has, _ := rule.ParseImage(latest.DockerImageReference)
	retagged := !wanted.SameRepository(has) || (failure.Reason == "NotFound" && failure.Generation > latest.Generation+1)
	past := isPast(c, failure.LastTransitionTime.Time)
	switch {
	case latest.DockerImageReference == "": // the image may yet be pushed
		return v.As(verdict.Waiting, reason.AwaitingTrigger)
	case spec.ImportPolicy.Scheduled: // it is tried again
		v.Hints.Routine = past || !retagged
		return v.As(verdict.Waiting, reason.Degraded)
	}
	v.Hints.Routine = past
	return v
}

// lacking names an image that a trigger has yet to write. Under the reference policy Local, only its digest is the
// tag's (library-go pkg/image/imageutil, ResolveLatestTaggedImage).
func (s stream) lacking(triggers []trigger) string {
	for _, t := range triggers {
		latest := s.latest(t.tag)
		sameDigest := latest.Image != "" && strings.HasSuffix(t.image, "@"+latest.Image)
		if latest.DockerImageReference != "" && t.image != latest.DockerImageReference && !sameDigest {
			return fmt.Sprintf("the image of imagestreamtag/%s:%s", t.stream, t.tag)
		}
	}
	return ""
}

// resolve replaces the image that the user wants in a container with its digest, if a tag of the stream stands for it.
func (s stream) resolve(images rule.Images, container string) rule.Images {
	want, asked := images[container]
	for _, each := range s.Status.Tags {
		names := []string{s.Name + ":" + each.Tag, s.Status.DockerImageRepository + ":" + each.Tag}
		names = append(names, s.Status.PublicDockerImageRepository+":"+each.Tag)
		if from := s.spec(each.Tag).From; from != nil && from.Kind == "DockerImage" {
			names = append(names, from.Name)
		}
		ahead, _ := s.importing(each.Tag)
		if digest := s.latest(each.Tag).Image; asked && !ahead && digest != "" && slices.ContainsFunc(names, want.IsTag) {
			images = maps.Clone(images)
			images[container] = want.At(digest)
			break
		}
	}
	return images
}
