package fleet

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func hash(parts ...any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, parts...))) }

func (a App) selector() map[string]string {
	return map[string]string{"app.kubernetes.io/name": a.Name, "app.kubernetes.io/instance": "fleet"}
}

func (a App) labels() map[string]string {
	all := a.selector()
	all["app.kubernetes.io/managed-by"], all["app.kubernetes.io/part-of"] = "Helm", "shop"
	all["team"] = "team-" + hash(a.Name)[:1]
	return all
}

// template has two containers with 14 variables, and 4 volumes. Both containers are the app's own. A revision changes
// the image and a checksum.
func (a App) template(revision int) corev1.PodTemplateSpec {
	image := fmt.Sprintf("registry.example.test/shop/%s:1.%d.0", a.Name, revision)
	mode := new(int32(0o644))
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: a.labels(), Annotations: map[string]string{
			"checksum/config": hash(a.Name, revision), "prometheus.io/scrape": "true", "prometheus.io/port": "9102",
		}},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{
				a.container("app", image, 8080, 11), a.container("proxy", "registry.example.test/mesh/proxy:1.31.2", 15001, 3),
			},
			Volumes: []corev1.Volume{
				{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
					LocalObjectReference: corev1.LocalObjectReference{Name: a.Name}, DefaultMode: mode,
				}}},
				{Name: "tls", VolumeSource: corev1.VolumeSource{
					Secret: &corev1.SecretVolumeSource{SecretName: a.Name + "-tls", DefaultMode: mode},
				}},
				{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
				{Name: "cache", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
			},
			ServiceAccountName: a.Name, DeprecatedServiceAccount: a.Name, SchedulerName: "default-scheduler",
			RestartPolicy: corev1.RestartPolicyAlways, DNSPolicy: corev1.DNSClusterFirst,
			TerminationGracePeriodSeconds: new(int64(30)),
			NodeSelector:                  map[string]string{"kubernetes.io/os": "linux"},
			SecurityContext:               &corev1.PodSecurityContext{RunAsNonRoot: new(true), FSGroup: new(int64(1000))},
			ImagePullSecrets:              []corev1.LocalObjectReference{{Name: "registry"}},
			Tolerations:                   []corev1.Toleration{{Key: "dedicated", Value: "shop", Effect: "NoSchedule"}},
		},
	}
	if a.Large {
		a.enlarge(&template.Spec, revision)
	}
	return template
}

// enlarge makes it four containers with 31 variables, of which a revision changes one, and adds an affinity.
func (a App) enlarge(spec *corev1.PodSpec, revision int) {
	app := &spec.Containers[0]
	app.Env = append(a.variables(app.Name, 18), corev1.EnvVar{Name: "RELEASE", Value: fmt.Sprint(revision)})
	spec.Containers[1].Env = a.variables("proxy", 6)
	spec.InitContainers = []corev1.Container{a.container("migrate", app.Image, 0, 3)}
	spec.Containers = append(spec.Containers, a.container("metrics", "registry.example.test/exporter:0.26.1", 9102, 3))
	spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{
				TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: a.selector()},
			},
		}},
	}}
}

// container serves if it has a port.
func (a App) container(name, image string, port int32, variables int) corev1.Container {
	size := int64(sha256.Sum256([]byte(a.Name + name))[0]) + 1
	amounts := func(times int64) corev1.ResourceList {
		return corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(times*size*10, resource.DecimalSI),
			corev1.ResourceMemory: *resource.NewQuantity(times*size<<22, resource.BinarySI),
		}
	}
	c := corev1.Container{
		Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent, Env: a.variables(name, variables),
		Args:                   []string{"--service=" + a.Name, "--config=/etc/" + a.Name + "/" + name + ".yaml"},
		Resources:              corev1.ResourceRequirements{Requests: amounts(1), Limits: amounts(2)},
		TerminationMessagePath: "/dev/termination-log", TerminationMessagePolicy: corev1.TerminationMessageReadFile,
		VolumeMounts: []corev1.VolumeMount{
			{Name: "config", MountPath: "/etc/" + a.Name, ReadOnly: true},
			{Name: "tls", MountPath: "/etc/tls", ReadOnly: true}, {Name: "tmp", MountPath: "/tmp"},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
	probe := func(path string) *corev1.Probe {
		get := &corev1.HTTPGetAction{Path: "/" + a.Name + path, Port: intstr.FromInt32(port), Scheme: "HTTP"}
		return &corev1.Probe{
			ProbeHandler:   corev1.ProbeHandler{HTTPGet: get},
			TimeoutSeconds: 1, PeriodSeconds: 10, SuccessThreshold: 1, FailureThreshold: 3,
		}
	}
	if port != 0 {
		c.Ports = []corev1.ContainerPort{{Name: name, ContainerPort: port, Protocol: corev1.ProtocolTCP}}
		c.ReadinessProbe, c.LivenessProbe = probe("/ready"), probe("/live")
	}
	return c
}

// variables has one in five from the app's Secret, and one password in the clear.
func (a App) variables(container string, count int) (all []corev1.EnvVar) {
	for i := range count {
		variable := corev1.EnvVar{Name: fmt.Sprintf("SHOP_SETTING_%02d", i)}
		switch {
		case i%5 == 0:
			variable.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
				LocalObjectReference: corev1.LocalObjectReference{Name: a.Name}, Key: "password",
			}}
		case i == 7:
			variable = corev1.EnvVar{Name: "CACHE_PASSWORD", Value: hash(a.Name, "cache")[:20]}
		default:
			variable.Value = fmt.Sprintf("https://%s.example.test/%s/%d", a.Name, container, i)
		}
		all = append(all, variable)
	}
	return all
}
