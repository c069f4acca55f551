---
# Every playbook and task of the manual of 1.1.0 (commit e92b64c). It is a recording: do not bring it up to date.

- name: docs/helm.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Unlock the release
      settled.k8s.helm_release_state:
        name: shop
        namespace: shop
        state: unlocked
        repair: rollback
        stale_after: 15m

- name: docs/helm.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for this version, and go back if it fails
      settled.k8s.helm_release_state:
        name: shop
        namespace: shop
        chart_version: 2.4.1
        on_failure: rollback

- name: docs/helm_release_state.md
  hosts: localhost
  gather_facts: false
  tasks:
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

- name: Apply, and wait for all that was applied
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settled.k8s.k8s:
      kubeconfig: "{{ lookup('ansible.builtin.env', 'KUBECONFIG') }}"
  tasks:
    - name: Apply the manifest
      kubernetes.core.k8s:
        src: files/shop.yml
        namespace: shop
      register: applied

    - name: Wait for it
      settled.k8s.rollout_status:
        definition: "{{ applied }}"

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the shop
      settled.k8s.rollout_status:
        namespace: shop
        targets: [deploy/web, sts/db]

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for both at once
      settled.k8s.rollout_status:
        namespace: default
        targets: [dc/router, dc/docker-registry]

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the new revision
      settled.k8s.rollout_status:
        kind: Deployment
        name: web
        namespace: shop
        wait: true
        wait_sleep: 5
        wait_timeout: 300
        wait_condition: {type: Available, status: "True"}

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the web pods
      settled.k8s.rollout_status:
        kind: Pod
        namespace: shop
        label_selectors: [app=web]

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until Orders can be made
      settled.k8s.rollout_status:
        name: crd/orders.shop.example.com

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until a router has admitted the Route
      settled.k8s.rollout_status:
        name: route/web
        namespace: shop
        include: [resources]
      register: route

    - name: Use its host
      ansible.builtin.set_fact:
        shop_url: https://{{ route.resources[0].spec.host }}

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the generated password
      settled.k8s.rollout_status:
        name: secret/db-credentials
        namespace: shop
        expect: [{path: .data.password}]
        include: [resources, secret_data]
      register: secret
      no_log: true

    - name: Use it
      ansible.builtin.set_fact:
        db_password: "{{ secret.resources[0].data.password | b64decode }}"
      no_log: true

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until the operator is installed
      settled.k8s.rollout_status:
        name: subscriptions.operators.coreos.com/postgres
        namespace: shop

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until the namespace is gone
      settled.k8s.rollout_status:
        name: namespace/old-shop
        state: absent

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until every host has joined and is ready
      settled.k8s.rollout_status:
        kind: Node
        min_count: "{{ groups['all'] | length }}"

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the build
      settled.k8s.rollout_status:
        name: builds.build.openshift.io/web-1
        namespace: shop
        timeout: 20m

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until the webhook has a ready pod behind it
      settled.k8s.rollout_status:
        name: svc/webhook
        namespace: shop
        min_endpoints: 1

- name: docs/migrating.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the new version and its pods
      settled.k8s.helm_release_state:
        name: shop
        release_namespace: shop
        chart_version: 2.4.1
      register: shop

- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The application runs the image under test, and stays up
      settled.k8s.rollout_status:
        name: deploy/web
        namespace: shop
        images:
          app: "{{ web_image }}"
        stable_for: 5s
        grace: 20s
        timeout: 3m

    - name: Look at the release
      settled.k8s.helm_release_state:
        name: shop
        namespace: shop
        wait: false
      register: shop

    - name: It is healthy
      ansible.builtin.assert:
        that: shop.phase == 'ready'
        fail_msg: "{{ shop.msg }}"

- name: docs/reasons.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait, and treat a full cluster differently
      settled.k8s.rollout_status:
        name: deploy/web
        namespace: shop
      register: web
      failed_when: web.failed and web.reason != 'Unschedulable'

- name: docs/reasons.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: In a pipeline, learn of a bad image soon
      settled.k8s.rollout_status:
        name: deploy/web
        namespace: shop
        grace: 10s

- name: docs/roles.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until the cluster has been quiet for half a minute
      ansible.builtin.import_role:
        name: settled.k8s.openshift_cluster_wait
      vars:
        openshift_cluster_wait_stable_for: 30s
        openshift_cluster_wait_exclude: [insights]

- name: docs/roles.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install the shop's operator, or upgrade it to 1.2.0
      ansible.builtin.import_role:
        name: settled.k8s.olm_operator
      vars:
        olm_operator_package: shop-operator
        olm_operator_namespace: shop-operator
        olm_operator_create_namespace: true
        olm_operator_source: community-operators
        olm_operator_channel: stable
        olm_operator_version: 1.2.0

- name: Wait for the hosted components
  hosts: localhost
  gather_facts: false
  vars:
    openshift_hosted_routers:
      - name: router
        namespace: default
        stats_port: 1936
  roles:
    - settled.k8s.openshift_hosted_wait

- name: docs/roles.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for two providers
      ansible.builtin.import_role:
        name: settled.k8s.cluster_api_wait
      vars:
        cluster_api_wait_providers: [cluster-api, infrastructure-aws]

- name: docs/roles.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Upgrade the shop
      ansible.builtin.import_role:
        name: settled.k8s.helm_upgrade
      vars:
        helm_upgrade_name: shop
        helm_upgrade_namespace: shop
        helm_upgrade_chart_ref: "{{ playbook_dir }}/shop-2.4.1.tgz"
        helm_upgrade_values:
          image: "{{ web_image }}"

- name: docs/rollout_status.md
  hosts: localhost
  gather_facts: false
  tasks:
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

- name: docs/rules.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until one replica serves, and give up if the rollout stalls
      settled.k8s.rollout_status:
        name: deploy/web
        namespace: shop
        ready_when: status.availableReplicas >= 1
        fail_when: condition('Progressing').reason == 'ProgressDeadlineExceeded'

- name: docs/rules.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for a release, and judge its Backups by our own rule
      settled.k8s.helm_release_state:
        name: shop
        namespace: shop
        rules:
          - apiVersion: example.test/v1
            kind: Backup
            failed: status.phase == 'Failed'
            current: status.phase == 'Completed'
            message: status.?error.orValue('')

- name: docs/waits.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait until the old cache is gone and the database runs
      settled.k8s.rollout_status:
        namespace: shop
        targets:
          - {name: deploy/cache, state: absent}
          - {name: sts/db, state: running}

- name: docs/waits.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the running web pods, and for every StatefulSet
      settled.k8s.rollout_status:
        namespace: shop
        targets:
          - {kind: Pod, label_selectors: [app=web], field_selectors: [status.phase=Running]}
          - {kind: StatefulSet}

- name: docs/waits.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the Service's address
      settled.k8s.rollout_status:
        name: svc/webhook
        namespace: shop
        expect: [{path: .spec.clusterIP}]
        include: [resources]
        hidden_fields: [metadata.managedFields]
      register: service

    - name: Use it
      ansible.builtin.debug:
        msg: "{{ service.resources[0].spec.clusterIP }}"

- name: docs/waits.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the installer's first node
      settled.k8s.rollout_status:
        kubeconfig: "{{ playbook_dir }}/install/auth/kubeconfig"
        wait_for_cluster: true
        kind: Node
        timeout: 45m

- name: README.md
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for a workload
      settled.k8s.rollout_status: {name: deployment/web, namespace: shop}

    - name: Wait for an operator
      settled.k8s.rollout_status: {name: subscriptions.operators.coreos.com/postgres, namespace: shop}

    - name: Wait for a deletion
      settled.k8s.rollout_status: {name: namespace/old-shop, state: absent}

    - name: Wait for a Helm release and its pods
      settled.k8s.helm_release_state: {name: shop, namespace: shop, chart_version: 2.4.1}
