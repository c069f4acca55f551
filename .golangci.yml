version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, lll, misspell, revive, unconvert, usestdlibvars]
  settings:
    lll: {line-length: 120, tab-width: 1}
    misspell:
      ignore-rules: [cancelled]
    depguard:
      # docs/architecture.md has the layers.
      rules:
        engine:
          files: ["**/module_utils/**"]
          deny:
            - {pkg: settled.k8s/modules, desc: modules import module_utils and not the other way}
        product:
          files: ["**/module_utils/**", "!$test"]
          deny:
            - {pkg: settled.k8s/tests, desc: the product does not import its tests}
        protocol:
          files: ["**/module_utils/{ansible,jsonlimit,logline,phrase,reason,redact,textfile}/**"]
          deny:
            - {pkg: k8s.io, desc: the protocol knows no Kubernetes}
        rules:
          files:
            - "**/module_utils/{cause,change,convention,datarule,expect,expression,kinds}/**"
            - "**/module_utils/{owned,pods,registry,release,rule,share,status,target,verdict,workload}/**"
          deny:
            - {pkg: settled.k8s/module_utils/wait, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/observe, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/evidence, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/kube, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/helm, desc: rules are pure}
        loop:
          files: ["**/module_utils/{evidence,kube,observe,report,target,wait}/**", "!$test"]
          deny:
            - {pkg: settled.k8s/module_utils/kinds, desc: only the registry tells them of kinds}
        observers:
          files: ["**/module_utils/{kube,observe}/**"]
          deny:
            - {pkg: settled.k8s/module_utils/verdict, desc: observers judge nothing}
            - {pkg: settled.k8s/module_utils/wait, desc: the loop imports the observers}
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
