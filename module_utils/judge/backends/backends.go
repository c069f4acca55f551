// Package backends declares what must answer when an object is used: a Service's pods, a route's Services, a webhook's
// endpoint. Package links follows them.
package backends

import "settled.k8s/module_utils/model/object"

func text(value any, key string) string {
	found, _ := object.Child(value, key).(string)
	return found
}

func list(value any, key string) []any {
	found, _ := object.Child(value, key).([]any)
	return found
}
