package text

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

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ReadFile reads a text file of at most limit bytes, however an editor saved it.
func ReadFile(path string, limit int) ([]byte, error) {
	if err := CheckPath(path); err != nil {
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

// Decode returns data as UTF-8 with LF line ends and without byte-order marks.
func Decode(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("$ANSIBLE_VAULT;")) {
		return nil, errors.New("is encrypted with Ansible Vault, which only the collection's action plugin can open, on a local connection")
	}
	if from := encodingOf(data); from != nil {
		var err error
		if data, err = from.NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("is not text: %w", err)
		}
	}
	const mark = "\ufeff"
	data = bytes.TrimRight(bytes.TrimLeft(data, mark), "\x00\x1a")
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("is not text: it holds NUL bytes")
	}
	// Files joined with cat keep a mark at the start of each part.
	for _, swap := range [][2]string{{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\n" + mark, "\n"}} {
		if bytes.Contains(data, []byte(swap[0])) {
			data = bytes.ReplaceAll(data, []byte(swap[0]), []byte(swap[1]))
		}
	}
	return data, nil
}

// encodingOf returns nil for UTF-8. Without a mark, UTF-16 shows by the zero byte of its first character.
func encodingOf(data []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), len(data) > 1 && data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case starts("\xfe\xff"), len(data) > 1 && data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		return charmap.Windows1252
	}
	return nil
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
