// Package release holds the rules for Helm releases: from a history to a phase,
// the objects to wait for, and a plan of repair. Like verdict, it does no I/O.
package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/text/jsonlimit"
)

// MaxRecordBytes is the largest record, unpacked. Kubernetes stores at most 1 MiB of it packed.
const MaxRecordBytes = 32 << 20

// Record is what is read of one revision. Helm 3 and Helm 4 agree on it.
type Record struct {
	Name, Namespace string
	Version         int
	Info            struct {
		helmv3.Info
		// RollbackRevision is the target of a rollback. Helm writes it from the release after 4.2.
		RollbackRevision int `json:"rollback_revision"`
	}
	Chart struct {
		Metadata struct{ Name, Version, AppVersion string }
		// Values are the chart's defaults.
		Values map[string]any
	}
	Config   map[string]any
	Manifest string
	Hooks    []Hook
	// ApplyMethod is "ssa" if Helm 4 applied it on the server.
	ApplyMethod string `json:"apply_method"`

	parsed parsed
}

// Unpack returns the JSON of a stored record: base64 of gzip, or of plain JSON.
func Unpack(stored []byte) ([]byte, error) {
	data, err := base64.StdEncoding.AppendDecode(nil, stored)
	if err != nil {
		return nil, fmt.Errorf("it is not base64: %w", err)
	}
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		data, err = inflate(data)
		if err != nil {
			return nil, err
		}
	}
	if err := jsonlimit.Check(data); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	return data, nil
}

// inflate measures before it allocates, so that a record past the limit costs no memory.
func inflate(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	var size int64
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(reader, MaxRecordBytes+1))
	}
	if size > MaxRecordBytes {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxRecordBytes>>20)
	}
	data := make([]byte, size)
	if err == nil {
		err = reader.Reset(bytes.NewReader(packed))
	}
	if err == nil {
		_, err = io.ReadFull(reader, data)
	}
	if err != nil {
		return nil, fmt.Errorf("its gzip data is damaged: %w", err)
	}
	return data, nil
}

// Pack is the inverse of Unpack.
func Pack(data []byte) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer takes every write
	_, _ = writer.Write(data)
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

// Decode reads a stored record. Its errors never quote the content.
func Decode(stored []byte) (*Record, error) {
	data, err := Unpack(stored)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Parse is Decode for what Unpack has returned.
func Parse(data []byte) (*Record, error) {
	record := &Record{}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(record)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("its field %s has the wrong type", strings.ToLower(wrong.Field))
	}
	if err != nil {
		return nil, errors.New("it is not the JSON of a release")
	}
	if record.Info.Status == "" {
		return nil, errors.New("it has no info.status")
	}
	return record, nil
}

// Locked reports whether a status is that of an operation that has not ended.
func Locked(status helmv3.Status) bool {
	return status.IsPending() || status == helmv3.StatusUninstalling
}

// ChartName reads "shop-2.4.1".
func (r *Record) ChartName() string { return r.Chart.Metadata.Name + "-" + r.Chart.Metadata.Version }
