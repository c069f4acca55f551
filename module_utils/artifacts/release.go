package artifacts

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

// A Helm record is packed, and holds every secret of its release. In a folder, its Secret or ConfigMap has no data.
// In its place, this field has what rules read of the record, unpacked and masked.
const releaseField = "helmRelease"

// storedRelease returns the packed record that an object holds, or nil.
func storedRelease(fields map[string]any) []byte {
	data := fields["data"]
	if object.Child(data, "release") == nil {
		return nil
	}
	if fields["kind"] == "Secret" {
		data = secretData(fields)
	}
	if object.Child(object.Child(fields["metadata"], "labels"), "owner") != "helm" {
		return nil
	}
	packed, _ := object.Child(data, "release").(string)
	return append([]byte{}, packed...)
}

func helmRecord(fields map[string]any) *release.Record {
	stored := storedRelease(fields)
	if stored == nil {
		return nil
	}
	record, _ := release.Decode(stored) // one that cannot be read is left out
	return record
}

// withRelease adds to a masked object the record that its original holds.
func (m *masker) withRelease(masked, original map[string]any) map[string]any {
	record := helmRecord(original)
	if record == nil {
		return masked
	}
	// Without a part of its manifest, a release could pass for ready.
	if _, err := manifest.Objects(record.Manifest); err != nil {
		return masked
	}
	manifests := [][]any{m.documents(record.Manifest)}
	for _, hook := range record.Hooks {
		manifests = append(manifests, m.documents(hook.Manifest))
	}
	for _, o := range slices.Concat(manifests...) {
		if fields, _ := o.(map[string]any); fields["kind"] == "CustomResourceDefinition" {
			delete(fields, "spec") // it is most of many a manifest, and rules read it from the cluster
		}
	}
	info, chart := record.Info, record.Chart.Metadata
	info.Notes, info.Resources, info.Description = "", nil, m.scrub(info.Description)
	hooks := make([]any, len(record.Hooks))
	for i, hook := range record.Hooks {
		hook.Manifest = ""
		fields := untyped(hook)
		fields["manifest"], hooks[i] = manifests[i+1], fields
	}
	masked[releaseField] = map[string]any{
		"name": record.Name, "namespace": record.Namespace, "version": record.Version, "info": untyped(info),
		"chart": map[string]any{
			"metadata": map[string]any{"name": chart.Name, "version": chart.Version, "appVersion": chart.AppVersion},
		},
		"config": m.all(record.Config), "manifest": manifests[0], "hooks": hooks, "apply_method": record.ApplyMethod,
	}
	return masked
}

func untyped(value any) (fields map[string]any) {
	data, _ := json.Marshal(value) // it came from JSON
	_ = json.Unmarshal(data, &fields)
	return fields
}

// packRelease is the inverse of withRelease.
func packRelease(fields map[string]any) error {
	record, has := fields[releaseField].(map[string]any)
	if !has {
		return nil
	}
	record = withTextManifest(record)
	hooks, _ := record["hooks"].([]any)
	hooks = slices.Clone(hooks)
	for i, each := range hooks {
		hook, isMap := each.(map[string]any)
		if !isMap {
			return errors.New("a release has a hook that is no object")
		}
		hooks[i] = withTextManifest(hook)
	}
	record["hooks"] = hooks
	data, _ := json.Marshal(record) // it came from JSON
	into := "data"
	if fields["kind"] == "Secret" {
		into = "stringData"
	}
	fields[into] = map[string]any{"release": string(release.Pack(data))}
	delete(fields, releaseField)
	return nil
}

func withTextManifest(fields map[string]any) map[string]any {
	documents, _ := fields["manifest"].([]any)
	var text strings.Builder
	for _, document := range documents {
		data, _ := json.Marshal(document) // it came from JSON
		text.WriteString("---\n" + string(data) + "\n")
	}
	fields = maps.Clone(fields)
	fields["manifest"] = text.String()
	return fields
}
