package redact

import "slices"

// index has secrets under their start or their end.
type index map[string][]*secret

func start(text string) string { return text[:shortestSecret] }

func end(text string) string { return text[len(text)-shortestSecret:] }

func (x index) add(key string, s *secret) { x[key] = append(x[key], s) }

func (x index) remove(key string, s *secret) {
	x[key] = slices.DeleteFunc(x[key], func(other *secret) bool { return other == s })
	if len(x[key]) == 0 {
		delete(x, key)
	}
}
