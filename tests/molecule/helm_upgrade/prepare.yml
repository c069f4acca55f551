---
- name: Leave a release stuck
  hosts: all
  gather_facts: false
  tasks:
    - name: Install it, and kill Helm in an upgrade
      ansible.builtin.shell: |
        set -eu
        helm install shop "$CHARTS/shop-1.0.0.tgz" --set "image=$IMAGE:1.35"
        helm upgrade shop "$CHARTS/shop-2.0.0.tgz" --set "image=$IMAGE:no-such-tag" --wait &
        kubectl wait deploy/shop -n "$HELM_NAMESPACE" --for=jsonpath='{.metadata.generation}'=2 --timeout=3m
        kill -9 $!
      environment:
        HELM_NAMESPACE: "{{ test_namespace }}"
        CHARTS: "{{ test_charts }}"
        IMAGE: "{{ test_image }}"
      changed_when: true
