package artifacts

import (
	"strings"

	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/redact"
)

// A line of a script: mysql --password hunter2.
var flagAndValue = lazy.Regexp(`\s--?([\w-]+) +(?:"([^"$]+)"|'([^']+)'|([^\s"'$-]\S*))`)

// keyOf returns what names an item of a list: the flag before an argument.
func keyOf(list []any, i int) string {
	if i == 0 {
		return ""
	}
	flag, _ := list[i-1].(string)
	if item, _ := list[i].(string); strings.HasPrefix(item, "-") || strings.ContainsAny(flag, "= ") {
		return ""
	}
	if name, isFlag := strings.CutPrefix(flag, "-"); isFlag {
		return name
	}
	return ""
}

// keyIn returns what names a field: its key, or the name beside the value of a variable or a header.
func keyIn(fields map[string]any, key string) string {
	if name, isPair := fields["name"].(string); isPair && key == "value" {
		return name
	}
	return key
}

// learn adds the secrets that a value leaves no doubt about, so that they are masked wherever they are repeated.
func (m *masker) learn(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for inner, item := range value {
			if label, isText := item.(string); isText && key == "labels" {
				m.names[label] = true
			}
			m.learn(keyIn(value, inner), item)
		}
	case []any:
		for i, item := range value {
			m.learn(keyOf(value, i), item)
		}
	case string:
		switch {
		case key == "name" || key == "namespace" || key == "image":
			m.names[value] = true
		// A field such as tlsSecret may as well name a Secret, which a cause must be able to name too.
		case redact.IsSecretKey(key) && !strings.HasSuffix(key, "ecret"):
			m.add(m.secrets, redact.InSecret(key, value))
		case strings.ContainsAny(value, ":="):
			m.add(m.secrets, redact.InDefaults(value))
		}
		for _, flag := range flagAndValue().FindAllStringSubmatch(value, -1) {
			if redact.IsSecretKey(flag[1]) {
				m.add(m.secrets, redact.InSecret(flag[1], flag[2]+flag[3]+flag[4]))
			}
		}
	}
}

func (m *masker) add(to *redact.Secrets, found []string) {
	if len(found) > 0 {
		to.AddUnless(m.isPublic, found...)
	}
}

func (m *masker) isPublic(secret string) bool {
	if _, asked := m.public[secret]; !asked {
		for name := range m.names {
			m.public[secret] = m.public[secret] || strings.Contains(name, secret)
		}
	}
	return m.public[secret]
}
