package ansible

import (
	"encoding/json"
	"fmt"
)

// hidden is a result whose msg and report quote nothing. From ansible-core 2.19, the msg of a failed async task
// is printed even under no_log.
type hidden struct{ result any }

func (h hidden) IsFailure() bool { return isFailure(h.result) }

func (h hidden) MarshalJSON() ([]byte, error) {
	data, err := json.Marshal(h.result)
	if err != nil {
		return nil, err
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, err
	}
	var word string
	for _, key := range []string{"reason", "state"} {
		if json.Unmarshal(keys[key], &word) == nil && word != "" {
			break
		}
	}
	keys["msg"] = fmt.Appendf(nil, "%q", word+"; no_log hides the details.")
	if h.IsFailure() {
		keys["report"] = fmt.Appendf(nil, "[%s]", keys["msg"])
	}
	return json.Marshal(keys)
}
