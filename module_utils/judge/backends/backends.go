// Package backends declares what must answer when an object is used: a Service's pods, a route's Services, a webhook's
// endpoint. Package links follows them.
package backends

func child(value any, key string) any {
	fields, _ := value.(map[string]any)
	return fields[key]
}

func text(value any, key string) string {
	found, _ := child(value, key).(string)
	return found
}

func list(value any, key string) []any {
	found, _ := child(value, key).([]any)
	return found
}
