// Package podconfig knows which ConfigMaps and Secrets a pod reads, and compares their data.
package podconfig

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/model/object"
)

// Use is one container's reading of a ConfigMap or a Secret.
type Use struct {
	Config    object.Ref
	Container string
	// Key is empty if it reads all.
	Key string
	// Refreshed is set for a mounted volume, which the kubelet keeps current unless it has a subPath.
	Refreshed bool
}

// Uses lists what the containers of a spec read.
func Uses(namespace string, spec *corev1.PodSpec) (uses []Use) {
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		add := func(resource object.Resource, name, key string, refreshed bool) {
			uses = append(uses, Use{resource.Ref(namespace, name), c.Name, key, refreshed})
		}
		for _, variable := range c.Env {
			if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
				add(object.ConfigMaps, from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key, false)
			} else if from != nil && from.SecretKeyRef != nil {
				add(object.Secrets, from.SecretKeyRef.Name, from.SecretKeyRef.Key, false)
			}
		}
		for _, from := range c.EnvFrom {
			if from.ConfigMapRef != nil {
				add(object.ConfigMaps, from.ConfigMapRef.Name, "", false)
			} else if from.SecretRef != nil {
				add(object.Secrets, from.SecretRef.Name, "", false)
			}
		}
		for _, mount := range c.VolumeMounts {
			for _, source := range sourcesOf(spec.Volumes, mount.Name) {
				for _, key := range source.keysAt(mount.SubPath) {
					add(source.resource, source.name, key, mount.SubPath == "" && mount.SubPathExpr == "")
				}
			}
		}
	}
	return uses
}

// source is what a volume takes from one object.
type source struct {
	resource object.Resource
	name     string
	items    []corev1.KeyToPath
}

func sourcesOf(volumes []corev1.Volume, name string) (sources []source) {
	for _, v := range volumes {
		switch {
		case v.Name != name:
		case v.ConfigMap != nil:
			sources = append(sources, source{object.ConfigMaps, v.ConfigMap.Name, v.ConfigMap.Items})
		case v.Secret != nil:
			sources = append(sources, source{object.Secrets, v.Secret.SecretName, v.Secret.Items})
		case v.Projected != nil:
			for _, each := range v.Projected.Sources {
				if each.ConfigMap != nil {
					sources = append(sources, source{object.ConfigMaps, each.ConfigMap.Name, each.ConfigMap.Items})
				} else if each.Secret != nil {
					sources = append(sources, source{object.Secrets, each.Secret.Name, each.Secret.Items})
				}
			}
		}
	}
	return sources
}

// keysAt returns the keys that a mount shows. Without items, each key is the name of its file.
func (s source) keysAt(subPath string) (keys []string) {
	if len(s.items) == 0 {
		return []string{subPath}
	}
	for _, item := range s.items {
		if subPath == "" || strings.HasPrefix(item.Path+"/", strings.TrimSuffix(subPath, "/")+"/") {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

// Data is a ConfigMap's or a Secret's, decoded. It must never reach output.
type Data map[string]string

// DataOf reads an object of the kind, as a manifest or the server has it.
func DataOf(kind string, fields map[string]any) Data {
	encoded, plain := "binaryData", "data"
	if kind == object.Secrets.Kind {
		encoded, plain = "data", "stringData"
	}
	data := Data{}
	for _, field := range []string{encoded, plain} {
		value, _, _ := unstructured.NestedFieldNoCopy(fields, field)
		entries, _ := value.(map[string]any)
		for key, entry := range entries {
			data[key] = fmt.Sprint(entry)
			if decoded, err := base64.StdEncoding.DecodeString(data[key]); err == nil && field == encoded {
				data[key] = string(decoded)
			}
		}
	}
	return data
}

// Differs reports whether the use would read something else from the two.
func (u Use) Differs(a, b Data) bool {
	if u.Key == "" {
		return !maps.Equal(a, b)
	}
	return a[u.Key] != b[u.Key]
}
