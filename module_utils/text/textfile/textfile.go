// Package textfile reads the files that users bring.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/redact"
)

// ReadFile reads a text file of at most limit bytes, however an editor saved it.
func ReadFile(path string, limit int) ([]byte, error) {
	if err := redact.CheckPath(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := Read(file, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// ReadInput is ReadFile, but reads standard input for "-".
func ReadInput(path string, limit int) ([]byte, error) {
	if path == "-" {
		return Read(os.Stdin, limit)
	}
	return ReadFile(path, limit)
}

// Read is ReadFile for a stream.
func Read(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return Decode(data)
}

// A byte that is not UTF-8 has become U+FFFD. In a comment it does no harm.
var lostCharacter = lazy.Regexp(`(?m)^[^#\n]*\x{FFFD}`)

// Decode returns UTF-8, or UTF-16 with a byte-order mark, as UTF-8 with LF line ends.
func Decode(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("$ANSIBLE_VAULT;")) {
		return nil, errors.New("is encrypted with Ansible Vault, " +
			"which only the collection's action plugin can open, on a local connection")
	}
	decoded, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), runes.ReplaceIllFormed()), data)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return nil, errors.New("is neither UTF-8, nor UTF-16 with a byte-order mark; save it as UTF-8")
	}
	if !utf8.Valid(data) {
		if at := lostCharacter().FindIndex(decoded); at != nil {
			return nil, fmt.Errorf("is not UTF-8 on line %d; save it as UTF-8", 1+bytes.Count(decoded[:at[0]], []byte("\n")))
		}
	}
	// Files joined with cat keep a mark at the start of each part.
	return []byte(strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace(string(decoded))), nil
}

// ExpandPath resolves a leading ~ or ~user and the variables that are set, as Ansible does for a path.
func ExpandPath(path string) string {
	path = os.Expand(strings.TrimSpace(path), func(name string) string {
		if value, set := os.LookupEnv(name); set {
			return value
		}
		return "$" + name
	})
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if name == "" {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	} else if account, err := user.Lookup(name); err == nil {
		return filepath.Join(account.HomeDir, rest)
	}
	return path
}
