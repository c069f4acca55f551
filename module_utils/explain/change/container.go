package change

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/text/redact"
)

// containers compares those of the same name. order is the rank of a change in their order.
func (n notes) containers(noun string, from, to []corev1.Container, several bool, order rank) {
	within := func(name string) notes {
		if !several {
			return n
		}
		return notes{n.byRank, " in " + noun + " " + name}
	}
	if len(from) == 1 && len(to) == 1 && from[0].Name != to[0].Name {
		n.add(ofContainer, "%s %s replaced by %s", noun, from[0].Name, to[0].Name)
		within(to[0].Name).container(&from[0], &to[0])
		return
	}
	var d difference
	var kept []int
	for i := range to {
		was := slices.IndexFunc(from, func(c corev1.Container) bool { return c.Name == to[i].Name })
		if was < 0 {
			d.added = append(d.added, to[i].Name)
			continue
		}
		kept = append(kept, was)
		within(to[i].Name).container(&from[was], &to[i])
	}
	for i := range from {
		if !slices.Contains(kept, i) {
			d.removed = append(d.removed, from[i].Name)
		}
	}
	n.tell(ofContainer, noun, d)
	if !slices.IsSorted(kept) {
		n.add(order, "order of %ss changed", noun)
	}
}

func (n notes) container(from, to *corev1.Container) {
	if from.Image != to.Image {
		n.add(ofImage, "image %s", images(from.Image, to.Image))
	}
	if !same(from.Command, to.Command) {
		n.add(ofCommand, "command changed")
	}
	if !same(from.Args, to.Args) {
		n.add(ofCommand, "args changed")
	}
	list(n, ofVariable, "variable", from.Env, to.Env, func(v corev1.EnvVar) string { return v.Name }, variableSource)
	list(n, ofVariable, "variable source", from.EnvFrom, to.EnvFrom, sourceName, nil)
	n.resources("", &from.Resources, &to.Resources)
	n.probe("startup", from.StartupProbe, to.StartupProbe)
	n.probe("liveness", from.LivenessProbe, to.LivenessProbe)
	n.probe("readiness", from.ReadinessProbe, to.ReadinessProbe)
	n.mounts(from.VolumeMounts, to.VolumeMounts)
	n.ports(from.Ports, to.Ports)
	n.fields(
		ofField, "", from, to, "name", "image", "command", "args", "env", "envFrom", "resources",
		"startupProbe", "livenessProbe", "readinessProbe", "volumeMounts", "ports",
	)
}

// images reads "web:1.4 -> 1.5".
func images(from, to string) string {
	// Credentials are masked first, since a piece of an address would not be known for one.
	from, to = redact.MaskCredentials(from), redact.MaskCredentials(to)
	if from == to {
		return to + " has other credentials"
	}
	if strings.TrimSpace(from) == strings.TrimSpace(to) {
		return strconv.Quote(from) + " -> " + strconv.Quote(to)
	}
	repository, version := splitImage(from)
	newRepository, newVersion := splitImage(to)
	if repository == newRepository && version == newVersion { // the digests begin alike
		return from + " -> " + to
	}
	before, after := cmp.Or(repository+version, "none"), cmp.Or(newRepository+newVersion, "none")
	if repository == newRepository && len(newVersion) > 1 && version != "" {
		before, after = path.Base(repository)+version, newVersion[1:]
	}
	return before + " -> " + after
}

// splitImage returns the version with its leading ":" or "@". It does not parse: a malformed image is a likely cause.
func splitImage(image string) (repository, version string) {
	const digits = 12
	repository = strings.TrimSpace(image)
	at := strings.LastIndex(repository, "@")
	pinned, digest := at > strings.LastIndex(repository, "/"), ""
	if pinned {
		repository, digest = repository[:at], repository[at+1:]
	}
	colon := strings.LastIndex(repository, ":")
	if colon > strings.LastIndex(repository, "/") {
		repository, version = repository[:colon], repository[colon:]
	}
	if pinned {
		version += "@" + digest[:min(len(digest), strings.Index(digest, ":")+1+digits)]
	}
	return repository, version
}

func variableSource(v corev1.EnvVar) source {
	switch from := v.ValueFrom; {
	case from != nil && from.SecretKeyRef != nil:
		return source{"Secret", from.SecretKeyRef.Name}
	case from != nil && from.ConfigMapKeyRef != nil:
		return source{"ConfigMap", from.ConfigMapKeyRef.Name}
	}
	return source{}
}

func sourceName(from corev1.EnvFromSource) string {
	switch {
	case from.SecretRef != nil:
		return "Secret " + from.SecretRef.Name
	case from.ConfigMapRef != nil:
		return "ConfigMap " + from.ConfigMapRef.Name
	}
	return "of another kind"
}

func (n notes) resources(prefix string, from, to *corev1.ResourceRequirements) {
	none := &corev1.ResourceRequirements{}
	from, to = cmp.Or(from, none), cmp.Or(to, none)
	n.quantities(prefix, "limit", from.Limits, to.Limits)
	n.quantities(prefix, "request", from.Requests, to.Requests)
	n.fields(ofResource, prefix+"resource ", from, to, "limits", "requests")
}

func (n notes) quantities(prefix, noun string, from, to corev1.ResourceList) {
	for _, name := range keysOf(from, to) {
		before, had := from[name]
		after, has := to[name]
		what := prefix + string(name) + " " + noun
		switch {
		case !has:
			n.add(ofResource, "%s %s removed", what, &before)
		case !had:
			n.add(ofResource, "%s %s added", what, &after)
		case before.Cmp(after) != 0:
			n.add(ofResource, "%s %s -> %s", what, &before, &after)
		}
	}
}

func (n notes) probe(kind string, from, to *corev1.Probe) {
	switch before, after := probePort(from), probePort(to); {
	case same(from, to):
	case from == nil:
		n.add(ofProbe, "%s probe added", kind)
	case to == nil:
		n.add(ofProbe, "%s probe removed", kind)
	case before != after && before != 0 && after != 0:
		n.add(ofProbe, "%s probe changed (port %d -> %d)", kind, before, after)
	default:
		n.add(ofProbe, "%s probe changed", kind)
	}
}

// probePort is 0 for a probe without a port, or with a named one.
func probePort(probe *corev1.Probe) int32 {
	switch {
	case probe == nil:
		return 0
	case probe.HTTPGet != nil:
		return probe.HTTPGet.Port.IntVal
	case probe.TCPSocket != nil:
		return probe.TCPSocket.Port.IntVal
	case probe.GRPC != nil:
		return probe.GRPC.Port
	}
	return 0
}

// mounts go by the names of their volumes, since a path is a value. One volume may have several.
func (n notes) mounts(from, to []corev1.VolumeMount) {
	byPath := func(mounts []corev1.VolumeMount) []corev1.VolumeMount {
		return slices.SortedStableFunc(slices.Values(mounts), func(a, b corev1.VolumeMount) int {
			return cmp.Compare(a.MountPath, b.MountPath)
		})
	}
	if !same(from, to) && same(byPath(from), byPath(to)) {
		n.add(ofOrder, "order of mounts changed")
	}
	list(n, ofVolume, "mount", byPath(from), byPath(to), func(m corev1.VolumeMount) string { return m.Name }, nil)
}

func (n notes) ports(from, to []corev1.ContainerPort) {
	number := func(port corev1.ContainerPort) string { return strconv.Itoa(int(port.ContainerPort)) }
	if len(from) == 1 && len(to) == 1 && number(from[0]) != number(to[0]) {
		n.add(ofPort, "port %s -> %s", number(from[0]), number(to[0]))
		return
	}
	list(n, ofPort, "port", from, to, number, nil)
}
