version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, lll, misspell, revive, unconvert, usestdlibvars]
  settings:
    lll: {line-length: 120, tab-width: 1}
    misspell:
      ignore-rules: [cancelled]
    depguard:
      # modules/layout_test.go checks the imports between the project's own packages.
      rules:
        helm:
          files: ["$all"]
          deny:
            - {pkg: helm.sh/helm/v3/pkg/action, desc: "Helm's actions trust a manifest, and slow every start"}
            - {pkg: helm.sh/helm/v3/pkg/kube, desc: "it slows every start"}
            - {pkg: helm.sh/helm/v3/pkg/storage, desc: "it slows every start"}
  exclusions:
    rules:
      # A YAML fixture reads best in one piece. A cached finding has the path of the checkout that made it.
      - {path: "((^|/)tests/|_test\\.go$)", linters: [lll]}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
