package artifacts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/textfile"
)

// Saved is a folder that has been read.
type Saved struct {
	Module  string
	SavedAt time.Time
	Options map[string]any
	// Result is the text of the result.
	Result []byte
	// History is nil if there is none, and NoHistory then says why.
	History   *history.History
	NoHistory error
}

// Open reads a folder. It reads no file outside of it.
func Open(path string) (*Saved, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	var version struct{ Format json.Number }
	data, err := readJSON(root, taskFile, &version)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it has no %s, so it is not one of the folders that artifacts_dir gets", taskFile)
	} else if err != nil {
		return nil, err
	}
	if format, err := version.Format.Int64(); err != nil || format < 1 {
		return nil, fmt.Errorf("%s does not say its format", taskFile)
	} else if format > Format {
		return nil, fmt.Errorf("it has format %d, and this settled reads up to format %d; use a newer one", format, Format)
	}
	var t task
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, fmt.Errorf("%s: %w", taskFile, err)
	}
	saved := &Saved{Module: t.Module, SavedAt: t.SavedAt}
	if saved.Result, err = readJSON(root, resultFile, &struct{}{}); err != nil {
		return nil, err
	}
	switch {
	case t.Wait != nil:
		saved.NoHistory = saved.readWait(root, t)
	case len(t.LeftOut) > 0:
		saved.NoHistory = errors.New("its history was too large to be saved")
	default:
		saved.NoHistory = errors.New("the task did not fail in a wait, so it has no history")
	}
	return saved, nil
}

func (s *Saved) readWait(root *os.Root, t task) error {
	options := json.NewDecoder(bytes.NewReader(t.Options))
	options.UseNumber()
	if err := options.Decode(&s.Options); err != nil {
		return fmt.Errorf("%s: options: %w", taskFile, err)
	}
	h := &history.History{
		Address: t.Wait.Server, Namespace: t.Wait.Namespace, Began: t.Wait.Began, Lasted: t.Wait.Nanoseconds,
		Once: t.Wait.Once, Logs: map[history.Container]string{},
	}
	data, err := readFile(root, historyFile)
	if err != nil {
		return err
	}
	if err := decodeHistory(data, h); err != nil {
		return fmt.Errorf("%s: %w", historyFile, err)
	}
	size := 0
	for _, log := range t.Logs {
		// A log decides nothing, and is the first thing that somebody removes before passing a folder on.
		if data, err := readFile(root, log.File); err == nil && size < maxFolderBytes {
			h.Logs[history.Container{Namespace: log.Namespace, Pod: log.Pod, Name: log.Container}] = string(data)
			size += len(data)
		}
	}
	s.History = h
	return nil
}

func readFile(root *os.Root, name string) ([]byte, error) {
	if info, err := root.Stat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := textfile.Read(file, 2*maxFolderBytes) // an editor may have saved it as UTF-16
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}

func readJSON(root *os.Root, name string, into any) ([]byte, error) {
	data, err := readFile(root, name)
	if err != nil {
		return nil, err
	}
	if err = jsonlimit.Check(data); err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}
