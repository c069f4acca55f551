- name: Wait for an OpenShift router
  settled.k8s.rollout_status:
    name: dc/router
    namespace: default

- name: Wait for a database, and for one version of the application
  settled.k8s.rollout_status:
    namespace: shop
    timeout: 5m
    targets:
      - sts/db
      - kind: Deployment
        name: web
        images:
          app: "{{ web_image }}"

- name: Wait for every Cluster API provider
  settled.k8s.rollout_status:
    kind: Deployment
    label_selectors: [cluster.x-k8s.io/provider]
    all_namespaces: true
    min_count: 2

- name: Wait for all that a manifest holds
  settled.k8s.rollout_status:
    src: shop.yml
    namespace: shop

- name: Wait until Rancher reports its new version
  settled.k8s.rollout_status:
    name: settings.management.cattle.io/server-version
    expect:
      - path: .value
        equals: v2.12.1

- name: Look once, without failing
  settled.k8s.rollout_status:
    name: deploy/web
    namespace: shop
    wait: false
  register: web
