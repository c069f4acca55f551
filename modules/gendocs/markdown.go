package main

import (
	"fmt"
	"strings"

	"settled.k8s/module_utils/ansible"
)

// markdown returns the module's page under docs/.
func markdown(m ansible.Module) string {
	var page strings.Builder
	fmt.Fprintf(
		&page, "<!-- Generated from the Go option spec by \"make docs\". Do not edit. -->\n# %s\n\n%s\n\n", m.Name,
		strings.Join(m.Description, "\n"),
	)
	fmt.Fprintf(
		&page,
		"## Examples\n\n```yaml\n%s```\n\n## Options\n\n| Option | Type | Default | Meaning |\n|---|---|---|---|\n",
		m.Examples,
	)
	var borrowed []string
	for _, option := range m.Options {
		if option.Doc == "" {
			borrowed = append(borrowed, option.Name)
		} else {
			optionRows(&page, []ansible.Option{option}, "")
		}
	}
	onError := "An error, such as a bad option, has only the keys up to `targets`."
	if m.Run == nil {
		fmt.Fprintf(&page, "\nFor the others, see `ansible-doc kubernetes.core.k8s`: `%s`.\n", strings.Join(borrowed, "`, `"))
		onError = "A write that fails returns the error of `kubernetes.core.k8s`."
	}
	fmt.Fprintf(&page, "\n## Result\n\n%s\n\n| Key | Type | Meaning |\n|---|---|---|\n", onError)
	returnRows(&page, m.Returns, "")
	return page.String()
}

func optionRows(page *strings.Builder, options []ansible.Option, prefix string) {
	for _, option := range options {
		names, kind, fallback := append([]string{prefix + option.Name}, option.Aliases...), string(option.Type), ""
		if option.Choices != nil {
			kind = "`" + strings.Join(option.Choices, "`, `") + "`"
		}
		if option.Default != nil {
			fallback = fmt.Sprintf("`%v`", option.Default)
		}
		fmt.Fprintf(page, "| `%s` | %s | %s | %s |\n", strings.Join(names, "`, `"), kind, fallback, describe(option))
		if option.Elements != ansible.Raw {
			optionRows(page, option.Options, prefix+option.Name+".")
		}
	}
}

func returnRows(page *strings.Builder, keys []ansible.Return, prefix string) {
	for _, key := range keys {
		if key.When != "" {
			key.Doc += " Only " + key.When + "."
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s |\n", prefix, key.Name, key.Type, key.Doc)
		returnRows(page, key.Contains, prefix+key.Name+".")
	}
}
