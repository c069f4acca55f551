package cluster

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Registry begins the names of the test images. Nothing listens there, so any other tag fails to pull.
const Registry = "127.0.0.1:5000/"

// Tags are those of the image busybox. They are public ones, so the same tests run on any cluster.
var Tags = []string{"1.35", "1.36", "1.37"}

const applets = "base64 cat date echo false httpd printf rm sh sleep test touch true"

func ctr(stdin []byte, args ...string) error {
	cmd := exec.Command(Tool("debian", "usr", "bin", "ctr"), append([]string{"-n", "k8s.io"}, args...)...)
	cmd.Stdin = bytes.NewReader(stdin)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("ctr %s: %w: %s", args[0], err, output)
	}
	return nil
}

func importImages(settled string) error {
	busybox, err := os.ReadFile(Tool("debian", "bin", "busybox"))
	if err != nil {
		return err
	}
	root := []file{{tar.Header{Name: "tmp", Typeflag: tar.TypeDir, Mode: 0o1777}, nil}, program("bin/busybox", busybox)}
	for applet := range strings.FieldsSeq(applets) {
		root = append(root, file{tar.Header{Name: "bin/" + applet, Typeflag: tar.TypeSymlink, Linkname: "busybox"}, nil})
	}
	if err := importImage("busybox", Tags, root, "sh", "-c", "trap 'exit 0' TERM; sleep 999999 & wait"); err != nil {
		return err
	}
	binary, err := os.ReadFile(settled)
	if err != nil {
		return err
	}
	return importImage("settled", []string{"test"}, []file{program("settled", binary)}, "/settled")
}

type file struct {
	header  tar.Header
	content []byte
}

func program(name string, content []byte) file {
	return file{tar.Header{Name: name, Mode: 0o755}, content}
}

func archive(files ...file) ([]byte, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, f := range files {
		f.header.Size = int64(len(f.content))
		if err := writer.WriteHeader(&f.header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return buffer.Bytes(), err
}

func importImage(name string, tags []string, root []file, command ...string) error {
	layer, layerErr := archive(root...)
	var names []string
	for _, tag := range tags {
		names = append(names, Registry+name+":"+tag)
	}
	config, configErr := json.Marshal(map[string]any{
		"architecture": runtime.GOARCH, "os": "linux", "config": map[string]any{"Cmd": command, "Env": []string{"PATH=/bin"}},
		"rootfs": map[string]any{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
	})
	manifest, manifestErr := json.Marshal(
		[]any{map[string]any{"Config": "config.json", "RepoTags": names, "Layers": []string{"layer.tar"}}},
	)
	image, imageErr := archive(program("layer.tar", layer), program("config.json", config), program("manifest.json", manifest))
	if err := errors.Join(layerErr, configErr, manifestErr, imageErr); err != nil {
		return err
	}
	return ctr(image, "images", "import", "-")
}
