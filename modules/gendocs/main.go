// Command gendocs writes what is generated from the option spec and the registry: run it in the collection's root.
package main

import (
	"log"
	"os"

	"settled.k8s/modules/catalog"
)

func main() {
	for path, content := range generate() {
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the content of each file.
func generate() map[string]string {
	files := map[string]string{"docs/kinds.md": kindsPage()}
	for _, module := range catalog.Modules() {
		files["plugins/modules/"+module.Name+".py"] = python(module)
		files["docs/"+module.Name+".md"] = markdown(module)
	}
	return files
}
