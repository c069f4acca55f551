package upgrade

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// script starts a stand-in for Helm, and returns once that has made the file "started" in its folder.
func script(t *testing.T, text string) (_ *process, folder string) {
	t.Helper()
	p := program{path: "/bin/sh", folder: t.TempDir()}
	helm, err := p.start("-c", `cd "$0"; `+text, p.folder)
	if err != nil {
		t.Fatal(err)
	}
	for !exists(p.folder, "started") {
		time.Sleep(10 * time.Millisecond)
	}
	return helm, p.folder
}

func exists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

func TestStopAwaitsTheHelmInsideAScript(t *testing.T) {
	helm, folder := script(t, `sh -c 'trap "sleep 0.2; : >unlocked; exit" TERM; : >started; while :; do sleep 0.1; done'; echo`)
	if !helm.stop(time.Minute) || !exists(folder, "unlocked") {
		t.Error("it has returned before Helm's last write")
	}
}

func TestStopKillsAHelmThatDoesNotEnd(t *testing.T) {
	helm, _ := script(t, `trap "" TERM; : >started; while :; do sleep 0.1; done`)
	helm.stop(time.Millisecond)
	<-helm.gone
	if helm.err == nil || helm.err.Error() != "signal: killed" {
		t.Errorf("it has ended with %v", helm.err)
	}
}
