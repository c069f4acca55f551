package rolehelper

import "settled.k8s/module_utils/artifacts"

type saveRequest struct {
	Dir string `json:"dir"`
	// Host is the task's, by its name in the inventory.
	Host   string           `json:"host"`
	Folder artifacts.Folder `json:"folder"`
}

type saveAnswer struct {
	Path string `json:"text"`
}

// save writes on the controller the evidence that a module has handed back.
func save(request saveRequest) (saveAnswer, error) {
	if request.Host != "localhost" {
		request.Folder.Label = request.Host + "-" + request.Folder.Label
	}
	path, err := request.Folder.Write(request.Dir)
	return saveAnswer{path}, err
}
