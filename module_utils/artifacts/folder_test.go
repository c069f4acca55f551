package artifacts

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestFoldersArePrivateAndNeverTheSame(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "evidence")
	folder := Folder{Label: "../../Web/\x00é", Files: map[string]string{reportFile: "failed", "logs/1_web_app.log": "bye"}}
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if path, err := folder.Write(dir); err != nil || filepath.Dir(path) != dir || !strings.Contains(path, "Z-web-") {
				t.Errorf("%s: %v", path, err)
			}
		})
	}
	writers.Wait()
	modes := map[fs.FileMode]int{}
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		modes[info.Mode()]++
		return err
	})
	if err != nil || len(modes) != 2 || modes[0o600] != 40 || modes[fs.ModeDir|0o700] != 41 {
		t.Errorf("%v: %v", modes, err)
	}
}

func TestWhatAHostReturnsIsNotTrusted(t *testing.T) {
	many := map[string]string{}
	for i := range maxFiles + 1 {
		many[strings.Repeat("a", i/2+1)+[]string{".log", ".txt"}[i%2]] = ""
	}
	refused := []map[string]string{many, {reportFile: strings.Repeat("x", maxFolderBytes+1)}}
	for _, name := range []string{"../a.txt", "logs/../../a.txt", "/a.txt", "logs", "", ".profile", "a.txt\n", "a/b.log", `..\a.txt`} {
		refused = append(refused, map[string]string{reportFile: "", name: "x"})
	}
	for i, files := range refused {
		dir := t.TempDir()
		_, err := Folder{Files: files}.Write(filepath.Join(dir, "evidence"))
		if made, _ := os.ReadDir(dir); err == nil || len(made) > 0 {
			t.Errorf("folder %d: %v, and it made %v", i, err, made)
		}
	}
}
