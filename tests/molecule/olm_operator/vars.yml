---
olm_operator_package: demo
olm_operator_namespace: "{{ test_namespace }}"
olm_operator_source: catalog
olm_operator_channel: stable
olm_operator_timeout: 4m
olm_operator_grace: 5
# Both are read from the cluster at each use.
approved: >-
  {{ (lookup('ansible.builtin.pipe', 'kubectl get installplans -o json -n ' ~ olm_operator_namespace)
      | from_json)['items'] | selectattr('spec.approved')
     | map(attribute='spec.clusterServiceVersionNames') | flatten | sort }}
objects: >-
  {{ (lookup('ansible.builtin.pipe', 'kubectl get operatorgroups,subscriptions -o json -n ' ~ olm_operator_namespace)
      | from_json)['items'] }}
