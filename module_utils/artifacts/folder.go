// Package artifacts is the folder of evidence that a failure leaves: what its files hold, how they are masked and
// bounded, and how they are read back. It is a stored format, so every later release must open what this one writes.
package artifacts

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/text/lazy"
)

// The files of a folder.
const (
	taskFile    = "task.json"
	reportFile  = "report.txt"
	resultFile  = "result.json"
	objectsFile = "objects.yaml"
	eventsFile  = "events.txt"
	historyFile = "history.jsonl"
	logsFolder  = "logs"
)

// Bounds on a whole folder. Each file has its own, and together they stay below these.
const (
	maxFolderBytes = 16 << 20
	maxFiles       = 200
)

// Folder is evidence that has not been written yet. It may have come from another host, so Write trusts none of it.
type Folder struct {
	// Label says what has failed. It becomes a part of the folder's name.
	Label string `json:"label"`
	// Files maps a name to its text.
	Files map[string]string `json:"files"`
}

var (
	fileName  = lazy.Regexp(`^(` + logsFolder + `/)?[a-z0-9][a-z0-9._-]{0,200}\.(txt|json|jsonl|yaml|log)$`)
	unfitName = lazy.Regexp(`[^a-z0-9.]+`)
)

// fitName makes any text a part of a file's name.
func fitName(text string, limit int) string {
	name := unfitName().ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), limit)], "-.")
}

// Write makes a new folder in dir that only this user can read, and returns its absolute path.
func (f Folder) Write(dir string) (string, error) {
	if err := f.check(); err != nil {
		return "", err
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", err
	}
	path, err := os.MkdirTemp(dir, time.Now().UTC().Format("20060102T150405Z")+"-"+fitName(f.Label, 80)+"-")
	if err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		file := filepath.Join(path, name)
		if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
			err = os.WriteFile(file, []byte(f.Files[name]), 0o600)
		}
		if err != nil {
			return "", errors.Join(err, os.RemoveAll(path))
		}
	}
	return path, nil
}

func (f Folder) check() error {
	size := 0
	for name, text := range f.Files {
		if !fileName().MatchString(name) {
			return fmt.Errorf("%.100q is not the name of one of its files", name)
		}
		size += len(text)
	}
	if size > maxFolderBytes || len(f.Files) > maxFiles {
		return fmt.Errorf("it is larger than the limit of %d MiB, or of %d files", maxFolderBytes>>20, maxFiles)
	}
	return nil
}
