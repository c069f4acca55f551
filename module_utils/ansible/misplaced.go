package ansible

import (
	"cmp"
	"strings"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/redact"
)

var hexadecimal = lazy.Regexp(`^[[:xdigit:]]+$`)

// screen keeps a secret that was given in the wrong option out of the messages that would quote it.
// Content is refused. What may be a token may also be a real name, so it is only masked.
func (p parser) screen(option Option, value any, name string) error {
	if option.Secret {
		return nil
	}
	switch value := value.(type) {
	case string:
		if option.Code && !redact.IsEncoded(value) {
			p.secrets.Add(redact.Tokens(value)...)
			return nil
		}
		if redact.IsContent(value) && !option.FreeText {
			return reason.InvalidArguments.Errorf("%s: the value looks like content or a credential, and is not shown; "+
				"this option takes neither%s", name, p.advice)
		}
		for _, token := range redact.Tokens(value) {
			// A diagnosis needs the commit or digest in an image, a label or a field, and the ID in a cloud's host name.
			isID := hexadecimal().MatchString(token) && (token != value || option.FreeText)
			if !isID {
				p.secrets.Add(token, strings.ToLower(token))
			}
		}
		if option.FreeText && redact.IsContent(value) {
			p.secrets.Add(value)
		}
	case map[string]any:
		for key, item := range value {
			if err := cmp.Or(p.screen(option, key, name), p.screen(option, item, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// adviceFor names the options that do take content or credentials.
func adviceFor(options []Option) string {
	var names []string
	for _, option := range options {
		if option.Secret {
			names = append(names, option.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ". Those that do: " + strings.Join(names, ", ")
}
