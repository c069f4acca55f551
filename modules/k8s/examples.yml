- name: Apply a manifest, and wait for it
  settled.k8s.k8s:
    src: shop.yml
    namespace: shop
    apply: true
    wait: true
    wait_timeout: 300

- name: Change an image, and give a fault 30 seconds to heal
  settled.k8s.k8s:
    state: patched
    api_version: apps/v1
    kind: Deployment
    name: web
    namespace: shop
    definition:
      spec:
        template:
          spec:
            containers:
              - name: app
                image: "{{ web_image }}"
    wait: true
    grace: 30
  register: web

- name: Delete a Job, and wait until it and its pods are gone
  settled.k8s.k8s:
    state: absent
    api_version: batch/v1
    kind: Job
    name: old-migration
    namespace: shop
    delete_options:
      propagationPolicy: Foreground
    wait: true
