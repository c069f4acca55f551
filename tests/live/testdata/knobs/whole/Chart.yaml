apiVersion: v2
name: whole
version: 1.0.0
dependencies:
  - {name: part, version: 1.0.0, repository: "file://../part"}
