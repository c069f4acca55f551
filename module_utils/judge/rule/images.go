package rule

import (
	_ "crypto/sha256" // the digests that reference accepts
	_ "crypto/sha512"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
)

// Images maps container names to the images that they must run.
type Images map[string]Image

// Image is an image reference in its parts. Any may be empty.
type Image struct {
	source, repository, tag, digest string
}

// ParseImage takes a reference as a pod spells it, or a bare digest.
func ParseImage(source string) (Image, error) {
	image := Image{source: source}
	parsed, err := reference.ParseAnyReference(strings.TrimPrefix(strings.TrimSpace(source), "@"))
	if err != nil {
		return image, fmt.Errorf("%q is not an image or a digest: %w", source, err)
	}
	if named, ok := parsed.(reference.Named); ok {
		image.repository, parsed = named.Name(), reference.TagNameOnly(named)
	}
	if tagged, ok := parsed.(reference.Tagged); ok {
		image.tag = tagged.Tag()
	}
	if digested, ok := parsed.(reference.Digested); ok {
		image.digest = digested.Digest().String()
	}
	return image, nil
}

// matches reports whether a container with the image source can be running want. For a digest
// behind a tag only the pod can tell.
func (want Image) matches(source string) bool {
	got, err := ParseImage(source)
	switch {
	case err != nil || want.repository == "" && want.digest == "":
		return source == want.source
	case want.digest != "" && got.digest != "":
		return want.digest == got.digest
	case want.digest != "":
		return want.repository == "" || (want.repository == got.repository && (want.tag == "" || want.tag == got.tag))
	}
	return want.repository == got.repository && want.tag == got.tag
}

// IsTag reports whether the image is asked for by a tag alone, and source names that tag.
func (want Image) IsTag(source string) bool { return want.digest == "" && want.matches(source) }

// At returns the image as the digest that its tag stands for, in whichever repository.
func (want Image) At(digest string) Image { return Image{source: want.source, digest: digest} }

// SameRepository reports whether two images differ at most in their tags and digests.
func (want Image) SameRepository(other Image) bool { return want.repository == other.repository }

// ImagesOf returns the images of a spec's containers, by their names.
func ImagesOf(spec *corev1.PodSpec) map[string]string {
	images := map[string]string{}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			images[containers[i].Name] = containers[i].Image
		}
	}
	return images
}

// SameImages reports whether two specs give the same containers the same images.
func SameImages(a, b *corev1.PodSpec) bool { return maps.Equal(ImagesOf(a), ImagesOf(b)) }

// Check says how a spec differs. It is empty if it does not.
func (images Images) Check(spec *corev1.PodSpec) string {
	if len(images) == 0 {
		return ""
	}
	return images.CheckNamed(ImagesOf(spec))
}

// CheckNamed is Check for the images of containers by their names.
func (images Images) CheckNamed(has map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(images)) {
		got, found := has[name]
		if !found {
			return fmt.Sprintf("has no container %s, only %s", name, strings.Join(slices.Sorted(maps.Keys(has)), ", "))
		}
		if !images[name].matches(got) {
			return fmt.Sprintf("container %s has the image %s, not %s", name, got, images[name].source)
		}
	}
	return ""
}

// NeedPods reports whether a digest is asked for that the spec does not name.
func (images Images) NeedPods(spec *corev1.PodSpec) bool {
	for name, want := range images {
		if !strings.HasSuffix(ImagesOf(spec)[name], want.digest) {
			return true
		}
	}
	return false
}

// CheckRunning says how a ready pod's containers differ in their digests. It is empty if they do not.
func (images Images) CheckRunning(pod *corev1.Pod) string {
	specified := ImagesOf(&pod.Spec)
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		digest := images[c.Name].digest
		if !strings.HasSuffix(c.ImageID, digest) && !strings.HasSuffix(specified[c.Name], digest) {
			return fmt.Sprintf("pod %s, container %s runs %s, not %s", pod.Name, c.Name, c.ImageID, digest)
		}
	}
	return ""
}
