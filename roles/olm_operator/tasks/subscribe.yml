---
# A Subscription's config may hold a password, such as a proxy's.
- name: Read the namespace's Subscriptions
  kubernetes.core.k8s_info:
    api_version: operators.coreos.com/v1alpha1
    kind: Subscription
    namespace: "{{ olm_operator_namespace }}"
  no_log: true
  failed_when: false
  register: _olm_operator_subscriptions

- name: Stop if they cannot be read
  ansible.builtin.fail:
    msg: "Cannot read the Subscriptions: {{ _olm_operator_subscriptions.msg | settled.k8s.mask_values([]) }}"
  when: _olm_operator_subscriptions.resources is not defined

- name: Stop if the cluster has no OLM
  ansible.builtin.fail:
    msg: The cluster does not serve Subscriptions of operators.coreos.com. Install Operator Lifecycle Manager first.
  when: not _olm_operator_subscriptions.api_found

- name: Read the version that is installed
  kubernetes.core.k8s_info:
    api_version: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    name: "{{ _olm_operator_before.status.installedCSV }}"
    namespace: "{{ olm_operator_namespace }}"
  when:
    - _olm_operator_csv | length > 0
    - _olm_operator_before.status.installedCSV | default(_olm_operator_csv) != _olm_operator_csv
  register: _olm_operator_installed

- name: Stop if OLM cannot get from there to the one asked for
  ansible.builtin.fail:
    msg: >-
      {{ _olm_operator_before.status.installedCSV }} is installed, which is not older than {{ _olm_operator_csv }},
      and OLM does not downgrade. If it is the version that you mean, give its name as olm_operator_csv.
  when:
    - _olm_operator_installed.resources[0].spec.version is defined
    - _olm_operator_installed.resources[0].spec.version is version(_olm_operator_version, '>=', version_type='semver')

- name: Read the namespace's OperatorGroups
  kubernetes.core.k8s_info:
    api_version: operators.coreos.com/v1
    kind: OperatorGroup
    namespace: "{{ olm_operator_namespace }}"
  register: _olm_operator_groups

- name: Stop if there are several
  ansible.builtin.fail:
    msg: >-
      OLM installs nothing in {{ olm_operator_namespace }} while it has more than one OperatorGroup:
      {{ _olm_operator_groups.resources | map(attribute='metadata.name') | join(', ') }}.
  when: _olm_operator_groups.resources | length > 1

- name: Create the namespace
  kubernetes.core.k8s:
    api_version: v1
    kind: Namespace
    name: "{{ olm_operator_namespace }}"
  when: olm_operator_create_namespace | bool
  register: _olm_operator_namespace

# The server refuses a dry run in a namespace that does not exist.
- name: Create an OperatorGroup
  kubernetes.core.k8s:
    definition:
      apiVersion: operators.coreos.com/v1
      kind: OperatorGroup
      metadata:
        name: "{{ olm_operator_namespace }}"
        namespace: "{{ olm_operator_namespace }}"
      spec: "{{ {'targetNamespaces': _olm_operator_watched} if _olm_operator_watched else {} }}"
  when:
    - _olm_operator_groups.resources | length == 0
    - not (_olm_operator_checking and _olm_operator_namespace is changed)
  register: _olm_operator_group

# Unlike a patch, this removes what an earlier run has set and this one does not.
- name: Apply the Subscription
  kubernetes.core.k8s:
    apply: true
    server_side_apply: {field_manager: settled.k8s.olm_operator, force_conflicts: true}
    definition:
      apiVersion: operators.coreos.com/v1alpha1
      kind: Subscription
      metadata:
        name: "{{ _olm_operator_name }}"
        namespace: "{{ olm_operator_namespace }}"
      spec: "{{ _olm_operator_spec }}"
  when: not (_olm_operator_checking and _olm_operator_namespace is changed)
  # OLM writes the status at any time, which the module would take for a change.
  changed_when: _olm_operator_applied.result.spec | default({}) != _olm_operator_before.spec | default({})
  no_log: true
  failed_when: false
  register: _olm_operator_applied

- name: Stop if that was refused
  ansible.builtin.fail:
    msg: >-
      Cannot apply the Subscription: {{ _olm_operator_applied.msg | default('')
      | settled.k8s.mask_values([olm_operator_config], [_olm_operator_name, olm_operator_namespace]) }}
  when:
    - _olm_operator_applied is not skipped
    - _olm_operator_applied.result is not defined or _olm_operator_applied.error is defined
