---
cluster_api_wait_providers: []
cluster_api_wait_images: {}
cluster_api_wait_components: []
cluster_api_wait_min_count: 1
cluster_api_wait_kubeconfig: ""
cluster_api_wait_context: ""
cluster_api_wait_timeout: 600
cluster_api_wait_grace: 60
cluster_api_wait_artifacts_dir: ""
