---
- name: Run the role, which must fail
  block:
    - name: Run it
      ansible.builtin.include_role:
        name: settled.k8s.olm_operator

    - name: Object if that passed
      ansible.builtin.fail:
  rescue:
    - name: Check the cause
      ansible.builtin.assert:
        that: ansible_failed_result.msg is search(cause)
        fail_msg: "{{ ansible_failed_result.msg }}"
