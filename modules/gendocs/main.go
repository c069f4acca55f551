// Command gendocs writes what is generated from the option spec, the registry and the roles' argument specs.
// Run it in the collection's root.
package main

import (
	"log"
	"os"

	"settled.k8s/modules/catalog"
)

func main() {
	roles, err := readRoles(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range generate(roles) {
		err := os.WriteFile(path, []byte(content), 0o644)
		if err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the content of each file.
func generate(roles map[string]role) map[string]string {
	files := map[string]string{"docs/kinds.md": kindsPage(), "plugins/plugin_utils/k8s_options.py": k8sOptions()}
	for _, module := range catalog.Documented() {
		files["plugins/modules/"+module.Name+".py"] = python(module)
		files["docs/"+module.Name+".md"] = markdown(module)
	}
	for name, r := range roles {
		files["roles/"+name+"/README.md"] = rolePage(name, r)
	}
	return files
}
