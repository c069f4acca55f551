package saving

import "testing"

func TestOnlyASecretIsRefusedAsTheFolder(t *testing.T) {
	const commit = "3f2a9c41d07be8556a1f0c9d2e4b7a6810c5d3e9"
	for dir, refused := range map[string]bool{
		"": false, "reports": false, "reports/" + commit: false, "./" + commit: false, "My Evidence": false,
		"q7Zx9Kp2Wm4Rt8Yb3Nc6VdAb": true, `{"password": "x"}`: true, "kind: Secret\ndata: {}": true,
	} {
		if err := checkDir(dir); (err != nil) != refused {
			t.Errorf("%q: got %v", dir, err)
		}
	}
}
