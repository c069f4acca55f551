# Tools are installed under $(SETTLED_TOOLS). Everything else that is made goes to bin, library, dist and .build.
export SETTLED_TOOLS := $(shell tests/tools/install --where)
export SETTLED_TEST_BINARY := $(CURDIR)/bin/settled
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false
export PYTHONDONTWRITEBYTECODE := 1
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.build/collections
export ANSIBLE_HOME := $(CURDIR)/.build/ansible

BUILD := go build -ldflags='-s -w -buildid='
TOOLS := PATH="$(SETTLED_TOOLS)/ansible/bin:$(SETTLED_TOOLS)/lint/bin:$$PATH"
WITH_CLUSTER := '$(CURDIR)/.build/with'
DIST_PLATFORMS := linux-amd64 linux-arm64 darwin-arm64
BUNDLE_PLATFORMS := $(DIST_PLATFORMS) darwin-amd64
DIST := dist
BUNDLE := dist/bundle
# In bytes. Galaxy takes 20 MB.
DIST_LIMIT := 19000000
# The web address that the archive names. It goes by the environment, unexpanded, so neither make nor a shell reads it.
REPOSITORY :=
unexport REPOSITORY
export SETTLED_REPOSITORY := $(value REPOSITORY)
# The version that make release makes. It goes the same way.
VERSION :=
unexport VERSION
export SETTLED_VERSION := $(value VERSION)
# Options for go test, such as ARGS='-run Repair'.
ARGS :=
FUZZTIME := 1m
# How many live tests run at once. Most of their time is spent waiting.
PARALLEL := 10
UNIT := ./modules/... ./module_utils/... ./tests/rules/... ./tests/replay/... ./tests/faults/... ./tests/fleet/... ./tests/cluster/... ./tests/compat/...
SEARCHES := TestOperatorTraces|Trouble|NeverAFalseAnswer|NoSaved|OrderOfASaved
# The race detector needs cgo, and so a C compiler.
RACE_CC := $(shell command -v cc || echo '$(SETTLED_TOOLS)/cc/bin/gcc')
COVER := -cover -coverpkg=./modules/...,./module_utils/...
COUNTS := $(CURDIR)/.build/cover
# The live tests that make cover runs. The others go through a release archive, or reach what the replays do.
COVER_LIVE := Helm|Repair|Uninstall|Rollback|Revision|Release|OldServer

.PHONY: build docs demo quick golden test lint vulncheck unit live cover fuzz bench dist bundle release clean cluster tools repository FORCE
.NOTPARALLEL:

build:
	$(BUILD) -o bin/settled ./modules
	@mkdir -p library
	@for name in library/rollout_status library/helm_release_state bin/kubectl-settled; do ln -f bin/settled $$name; done

docs:
	go run ./modules/gendocs

demo: cluster
	$(WITH_CLUSTER) ansible-playbook -i localhost, -c local examples/demo/demo.yml </dev/null

test: lint unit live

# The rules, without the race detector and the many variants of each trace. It installs nothing.
quick:
	go test -skip '$(SEARCHES)' $(ARGS) ./module_utils/model/... ./module_utils/judge/... ./module_utils/explain/... ./tests/rules

golden:
	rm -f tests/rules/testdata/golden/*.txt
	go test -count=1 -skip '$(SEARCHES)' ./tests/rules -update

lint: tools vulncheck
	@tests/tools/install lint
	go vet ./modules/... ./module_utils/...
	$(TOOLS) golangci-lint run
	$(TOOLS) ruff check . && $(TOOLS) ruff format --check .
	$(TOOLS) mypy
	$(TOOLS) shellcheck .ci/run tests/tools/install tools/release tools/vulncheck
	$(TOOLS) ansible-lint </dev/null

vulncheck:
	@tools/vulncheck

# In Go 1.26 the race detector can crash when two threads fire timers of one synctest bubble, hence -cpu=1.
# It still reports accesses that nothing synchronises.
unit:
	@command -v cc >/dev/null || tests/tools/install cc
	CGO_ENABLED=1 CC='$(RACE_CC)' go test -race -cpu=1 -timeout=30m $(ARGS) $(UNIT)

# Under nice, the tests cannot starve the cluster that they wait on.
live: cluster dist
	@tests/tools/install ssh
	go test -exec "$(WITH_CLUSTER) nice" -v -count=1 -parallel=$(PARALLEL) -timeout=40m ./tests/live $(ARGS)

# The binary is built with counters for the live tests, and then again without. COVER_LIVE= leaves those tests out.
cover: $(if $(COVER_LIVE),cluster)
	rm -rf '$(COUNTS)' && mkdir -p '$(COUNTS)'
	go test $(COVER) -count=1 $(UNIT) -args -test.gocoverdir='$(COUNTS)'
ifneq ($(COVER_LIVE),)
	$(MAKE) build BUILD='go build $(COVER)'
	GOCOVERDIR='$(COUNTS)' go test -exec "$(WITH_CLUSTER) nice" -count=1 -parallel=$(PARALLEL) -timeout=40m \
	  -run '$(COVER_LIVE)' ./tests/live $(ARGS); status=$$?; $(MAKE) build && exit $$status
endif
	go tool covdata percent -i '$(COUNTS)'
	go tool covdata textfmt -i '$(COUNTS)' -o .build/cover.txt
	go tool cover -html .build/cover.txt -o .build/cover.html

bench: cluster
	go run -exec "$(WITH_CLUSTER)" ./tests/bench $(ARGS)

# Each parser in turn. "make test" runs only their seeds.
fuzz:
	for package in module_utils/ansible module_utils/judge/manifest module_utils/judge/release module_utils/text/redact module_utils/text/textfile; do \
	  go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) ./$$package || exit; done

clean:
	rm -rf bin library dist .build

tools:
	@tests/tools/install ansible
	@mkdir -p .build/collections/ansible_collections/settled/k8s
	@for part in galaxy.yml meta plugins roles; do ln -sfn "$(CURDIR)/$$part" .build/collections/ansible_collections/settled/k8s/$$part; done

cluster: build tools
	@tests/tools/install cluster
	go -C tests/cluster/etcd build -o "$(SETTLED_TOOLS)/bin/etcd" .
	go build -o .build/with ./tests/cluster/with
	@if [ "$$(.build/with --mode)" = real ]; then tests/tools/install node; fi

.build/bin/settled-%: FORCE
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(BUILD) -o $@ ./modules

# A mistake in the address shows before the minutes of compiling.
repository: tools
	@$(TOOLS) python3 tools/repository.py

dist: repository $(DIST_PLATFORMS:%=.build/bin/settled-%)
	rm -f "$(DIST)"/settled-k8s-*.tar.gz
	$(TOOLS) python3 tools/dist.py "$(DIST)" $(filter .build/%,$^)
	@test "$$(cat "$(DIST)"/settled-k8s-*.tar.gz | wc -c)" -le $(DIST_LIMIT) || \
	  { rm "$(DIST)"/settled-k8s-*.tar.gz; echo "dist: the archive is over $(DIST_LIMIT) bytes" >&2; exit 1; }

bundle: repository $(BUNDLE_PLATFORMS:%=.build/bin/settled-%)
	rm -f "$(BUNDLE)"/settled-*
	$(TOOLS) python3 tools/dist.py "$(BUNDLE)" $(filter .build/%,$^)
	cp $(filter .build/%,$^) "$(BUNDLE)"
	cd "$(BUNDLE)" && $$(command -v sha256sum || echo shasum -a 256) settled-* >SHA256SUMS

release:
	@tools/release
