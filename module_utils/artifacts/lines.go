package artifacts

import (
	"encoding/json"
	"time"

	"settled.k8s/module_utils/model/object"
)

// line is one of history.jsonl: a state of an object, which later lines name by its ID, or else a round.
// These types are the stored format. The model's own may change.
type line struct {
	ID           int             `json:"id,omitempty"`
	Object       json.RawMessage `json:"object,omitempty"`
	OnlyMetadata bool            `json:"only_metadata,omitempty"`

	Nanoseconds time.Duration `json:"ns,omitempty"`
	ServerTime  time.Time     `json:"server_time,omitzero"`
	TimedOut    bool          `json:"timed_out,omitempty"`
	// Causes marks the reads that were made after the verdict.
	Causes  bool     `json:"causes,omitempty"`
	Answers []answer `json:"answers,omitempty"`
}

type resource struct {
	Group      string `json:"group,omitempty"`
	Version    string `json:"version"`
	Plural     string `json:"plural"`
	Kind       string `json:"kind"`
	Namespaced bool   `json:"namespaced,omitempty"`
	HasStatus  bool   `json:"has_status,omitempty"`
}

type query struct {
	Resource  resource `json:"resource"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name,omitempty"`
	Selector  string   `json:"selector,omitempty"`
	Fields    string   `json:"fields,omitempty"`
	Detail    string   `json:"detail,omitempty"`
	After     string   `json:"after,omitempty"`
	Once      bool     `json:"once,omitempty"`
	ByName    bool     `json:"by_name,omitempty"`
}

type kind struct {
	Name       string `json:"name"`
	APIVersion string `json:"api_version,omitempty"`
}

type request struct {
	Resource  resource `json:"resource"`
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Scheme    string   `json:"scheme"`
	Port      int32    `json:"port"`
	Path      string   `json:"path"`
	Once      bool     `json:"once,omitempty"`
}

type response struct {
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
	Body    string `json:"body,omitempty"`
}

type failure struct {
	Message     string `json:"message"`
	OfKind      bool   `json:"of_kind,omitempty"`
	Misspelt    bool   `json:"misspelt,omitempty"`
	GroupIsDown bool   `json:"group_is_down,omitempty"`
	Booting     bool   `json:"booting,omitempty"`
	Suggests    bool   `json:"suggests,omitempty"`
}

type answer struct {
	Query   query   `json:"query,omitzero"`
	Kind    kind    `json:"kind,omitzero"`
	Request request `json:"request,omitzero"`

	State      string      `json:"state"`
	Busy       bool        `json:"busy,omitempty"`
	Lost       failure     `json:"lost,omitzero"`
	Err        failure     `json:"error,omitzero"`
	APIVersion string      `json:"api_version,omitempty"`
	ByName     bool        `json:"by_name,omitempty"`
	Resource   resource    `json:"resource,omitzero"`
	Response   response    `json:"response,omitzero"`
	Put        []int       `json:"put,omitempty"`
	Removed    [][2]string `json:"removed,omitempty"`
	Gone       []int       `json:"gone,omitempty"`
}

var (
	details = []string{object.Whole: "", object.Outline: "outline", object.Metadata: "metadata"}
	states  = []string{
		object.Loading: "loading", object.Loaded: "loaded", object.Denied: "denied", object.Unserved: "unserved",
	}
)
