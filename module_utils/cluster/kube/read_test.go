package kube

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"

	_ "settled.k8s/module_utils/judge/kinds"
	"settled.k8s/module_utils/model/object"
)

func TestABoundedListOfLargeObjects(t *testing.T) {
	for name, c := range map[string]struct {
		stored, downloaded int
		counts             bool
		err                error
	}{
		"within the bound":              {400, 400, true, nil},
		"past it":                       {2000, 1, true, object.ErrTooMany},
		"on a server that cannot count": {2000, 402, false, object.ErrTooMany},
	} {
		t.Run(name, func(t *testing.T) {
			_, client := newAPIServer(t, false)
			downloaded := 0
			client.http.Transport = transportFunc(func(request *http.Request) (*http.Response, error) {
				limit, _ := strconv.Atoi(request.URL.Query().Get("limit"))
				page := corev1.ConfigMapList{Items: make([]corev1.ConfigMap, min(limit, c.stored-downloaded))}
				page.APIVersion, page.Kind = "v1", "ConfigMapList"
				downloaded += len(page.Items)
				if downloaded < c.stored {
					page.Continue = "more"
				}
				if c.counts {
					page.RemainingItemCount = new(int64(c.stored - downloaded))
				}
				response := httptest.NewRecorder()
				response.Header().Set("Content-Type", "application/json")
				err := json.NewEncoder(response).Encode(page)
				return response.Result(), err
			})
			_, err := client.List(t.Context(), object.Query{Resource: object.ConfigMaps, Namespace: "shop", AtMost: 400})
			if !errors.Is(err, c.err) || downloaded != c.downloaded {
				t.Errorf("downloaded %d: %v", downloaded, err)
			}
		})
	}
}
