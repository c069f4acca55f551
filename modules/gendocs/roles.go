package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// role is the entry point "main" of a role's argument specs.
type role struct {
	Summary     string `yaml:"short_description"`
	Description []string
	Examples    string
	Options     variables
}

type variable struct {
	name        string
	Type        string
	Elements    string
	Required    bool
	Default     any
	Choices     []string
	Description string
	Options     variables
}

// variables are in the order of their file, which has the important ones first.
type variables []variable

func (v *variables) UnmarshalYAML(node *yaml.Node) error {
	for pair := range slices.Chunk(node.Content, 2) {
		one := variable{name: pair[0].Value}
		if err := pair[1].Decode(&one); err != nil {
			return err
		}
		*v = append(*v, one)
	}
	return nil
}

// readRoles returns the collection's roles by name.
func readRoles(root string) (map[string]role, error) {
	paths, err := filepath.Glob(filepath.Join(root, "roles", "*", "meta", "argument_specs.yml"))
	roles := map[string]role{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var file struct {
			Specs struct{ Main role } `yaml:"argument_specs"`
		}
		err = yaml.Unmarshal(data, &file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		roles[filepath.Base(filepath.Dir(filepath.Dir(path)))] = file.Specs.Main
	}
	return roles, err
}

const roleReadme = `# settled.k8s.%[1]s

<!-- Generated from meta/argument_specs.yml by "make docs". Do not edit. -->

%[2]s.

%[3]s
[Roles](../../docs/roles.md#%[1]s) has the details.

## Example

` + "```yaml\n%[4]s```" + `

## Variables

| Variable | Type | Default | Meaning |
|---|---|---|---|
`

func rolePage(name string, r role) string {
	var page strings.Builder
	fmt.Fprintf(&page, roleReadme, name, r.Summary, backticks(strings.Join(r.Description, "\n")), r.Examples)
	variableRows(&page, r.Options, "")
	return page.String()
}

func variableRows(page *strings.Builder, all variables, prefix string) {
	for _, v := range all {
		kind := v.Type
		if v.Elements != "" {
			kind += " of " + v.Elements
		}
		if v.Choices != nil {
			choices := make([]string, len(v.Choices))
			for i, choice := range v.Choices {
				choices[i] = literal(choice)
			}
			kind = strings.Join(choices, ", ")
		}
		fallback := literal(v.Default)
		if v.Required {
			fallback = "required"
		}
		meaning := strings.ReplaceAll(backticks(v.Description), "|", `\|`)
		fmt.Fprintf(page, "| `%s%s` | %s | %s | %s |\n", prefix, v.name, kind, fallback, meaning)
		variableRows(page, v.Options, prefix+v.name+".")
	}
}

// literal writes a value as code, on one line.
func literal(value any) string {
	if value == nil {
		return ""
	}
	text, _ := value.(string)
	if text != "" {
		return "`" + text + "`"
	}
	line, _ := json.Marshal(value) // it holds only maps, lists and scalars
	return "`" + string(line) + "`"
}

var ansibleCode = regexp.MustCompile(`\bC\(([^)]+)\)`)

// backticks is the reverse of markup.
func backticks(s string) string { return ansibleCode.ReplaceAllString(s, "`$1`") }
