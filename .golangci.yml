version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, revive, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled]
    depguard:
      # modules -> wait -> {observe, verdict, evidence}, and modules -> helm -> release -> verdict.
      rules:
        engine:
          files: ["**/module_utils/**"]
          deny:
            - {pkg: settled.k8s/modules, desc: modules import module_utils and not the other way}
            - {pkg: settled.k8s/tests, desc: the product does not import its tests}
        protocol:
          files: ["**/module_utils/ansible/**", "**/module_utils/text/**", "**/module_utils/reason/**"]
          deny:
            - {pkg: k8s.io, desc: the protocol knows no Kubernetes}
        rules:
          files: ["**/module_utils/verdict/**", "**/module_utils/release/**"]
          deny:
            - {pkg: settled.k8s/module_utils/wait, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/observe, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/evidence, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/kube, desc: rules are pure}
            - {pkg: settled.k8s/module_utils/helm, desc: rules are pure}
        observers:
          files: ["**/module_utils/observe/**", "**/module_utils/kube/**"]
          deny:
            - {pkg: settled.k8s/module_utils/verdict, desc: observers know no kind}
            - {pkg: settled.k8s/module_utils/wait, desc: the loop imports the observers}
        helm:
          files: ["$all"]
          deny:
            - {pkg: helm.sh/helm/v3/pkg/action, desc: "Helm's actions trust a manifest, and slow every start"}
            - {pkg: helm.sh/helm/v3/pkg/kube, desc: "it slows every start"}
            - {pkg: helm.sh/helm/v3/pkg/storage, desc: "it slows every start"}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
