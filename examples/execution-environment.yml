---
# Put the release archive beside this file, name your base image, and run: ansible-builder build --tag settled-ee
version: 3
images:
  base_image:
    name: BASE_IMAGE
dependencies:
  ansible_core:
    package_pip: ansible-core>=2.16
  ansible_runner:
    package_pip: ansible-runner
  galaxy:
    collections:
      - name: kubernetes.core
      - name: archives/settled-k8s-1.2.0.tar.gz
        type: file
additional_build_files:
  - src: settled-k8s-1.2.0.tar.gz
    dest: archives
