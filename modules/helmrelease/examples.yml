- name: Wait for any running operation, and roll back one that is stuck
  settled.k8s.helm_release_state:
    name: shop
    namespace: shop
    state: unlocked
    repair: rollback

- name: Wait until this version is deployed and its pods are ready
  settled.k8s.helm_release_state:
    name: shop
    namespace: shop
    chart_version: 2.4.1

- name: Wait for two releases, and undo one whose pods fail
  settled.k8s.helm_release_state:
    namespace: shop
    releases: [shop, search]
    on_failure: rollback

- name: Follow a k3s HelmChart to its running pods
  settled.k8s.helm_release_state:
    source: helmchart
    name: traefik
    namespace: kube-system

- name: Read a release and its history, without waiting
  settled.k8s.helm_release_state:
    name: shop
    namespace: shop
    wait: false
    include: [history]
  register: shop
