// Package rolehelper is what the roles' plugins ask of the binary. Each helper reads one JSON object from standard
// input and prints one, so that no value is on a command line. They are not for users, and may change.
package rolehelper

import (
	"encoding/json"
	"errors"
	"io"

	"settled.k8s/module_utils/text/redact"
)

// Helper answers one request.
type Helper func(request io.Reader) (any, error)

// Named returns a helper, or nil.
func Named(name string) Helper {
	return map[string]Helper{
		"_mask_values": decoding(mask), "_save_artifacts": decoding(save),
	}[name]
}

// Run prints the answer, or an object with the key error, and returns the exit status.
func (h Helper) Run(stdin io.Reader, stdout io.Writer) int {
	answer, err := h(stdin)
	if err != nil {
		answer = map[string]string{"error": new(redact.Secrets).Scrub(err.Error())}
	}
	if json.NewEncoder(stdout).Encode(answer) != nil || err != nil {
		return 1
	}
	return 0
}

func decoding[Request, Answer any](answer func(Request) (Answer, error)) Helper {
	return func(stdin io.Reader) (any, error) {
		var request Request
		if json.NewDecoder(stdin).Decode(&request) != nil { // its error may quote a value
			return nil, errors.New("the request is not the JSON object that this binary takes")
		}
		return answer(request)
	}
}

type maskRequest struct {
	Text string `json:"text"`
	// Sources are values, and the texts of values files.
	Sources []any `json:"sources"`
	// Public are names that stay readable.
	Public []string `json:"public"`
}

type maskAnswer struct {
	Text string `json:"text"`
}

// mask masks a release's values in an error of Helm's or of the API server's.
func mask(request maskRequest) (maskAnswer, error) {
	var secrets redact.Secrets
	for _, source := range request.Sources {
		if file, isText := source.(string); isText {
			secrets.AddUnlessIn(request.Public, redact.InValuesFile(file)...)
		} else {
			secrets.AddUnlessIn(request.Public, redact.InValues(source)...)
		}
	}
	return maskAnswer{secrets.Scrub(request.Text)}, nil
}
