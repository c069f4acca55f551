package textfile

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"settled.k8s/module_utils/text/redact"
)

const clean = "a: é\nb: 2\n"

func utf16(order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	return encoded
}

func TestDecodeTakesFilesAsTheyAreSaved(t *testing.T) {
	for saved, want := range map[string]string{
		"a: é\r\nb: 2\r\n":                          clean,
		"\ufeff" + clean:                            clean,
		"\ufeffa: é\n\ufeffb: 2\n":                  clean,
		utf16(unicode.LittleEndian, unicode.UseBOM): clean,
		utf16(unicode.BigEndian, unicode.UseBOM):    clean,
		"a: 1 # caf\xe9\n":                          "a: 1 # caf\ufffd\n",
		"\ufeff# caf\xe9\n":                         "# caf\ufffd\n",
		"a: \ufffd\n":                               "a: \ufffd\n",
	} {
		if got, err := Decode([]byte(saved)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestDecodeRefusesWhatItWouldMisread(t *testing.T) {
	for saved, want := range map[string]string{
		"# caf\xe9\na: caf\xe9\n":                      "not UTF-8 on line 2",
		utf16(unicode.LittleEndian, unicode.IgnoreBOM): "save it as UTF-8",
		"\xff\xfe\x00\x00a\x00\x00\x00":                "save it as UTF-8",
	} {
		if _, err := Decode([]byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", saved, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\x1b\x00[\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := Decode(data); err == nil && !utf8.Valid(decoded) {
			t.Errorf("not UTF-8: %q", decoded)
		}
	})
}

func TestContentIsNotTakenForAPath(t *testing.T) {
	for path, content := range map[string]bool{
		"-----BEGIN KEY----- abc": true, "a: b\nc: d": true, `{"a": 1}`: true, "YXBpVmVyc2lvbjogdjEK": true,
		"abcdef.0123456789abcdef": true, "sha256~abcdefghijklmnopqrstuvwxyz": true, "q7Zx9Kp2Wm4Rt8Yb3Nc6Vd": true,
		"/etc/rancher/k3s/missing": false, "kubeconfig_production_2": false, "files/ca.crt": false, "kubeconfig": false,
		"/tmp/9f86d081884c7d659a2feaa0c55ad015/key": false,
		"clusters/production/admin":                 false, "My Files/a b.yml": false,
	} {
		_, err := ReadFile(path, 1)
		if errors.Is(err, redact.ErrContent) != content || strings.Contains(err.Error(), path) == content {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
