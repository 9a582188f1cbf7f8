# The user's own dsh and the profile that `make install` adds the plugin to.
DSH ?= dsh
PROFILE ?= web
DSH_HOME ?= $(HOME)/.dsh

SHIM := plugin-shim
HOSTS := target/hosts
PINS := $(SHIM)/dev/hosts
INSTALLED := .installed

# The hosts need a newer Node than many machines have, so they and the JS checks run on a pinned one.
TOOLCHAIN_BIN := $(CURDIR)/$(HOSTS)/toolchain/node_modules/.bin
WITH_TOOLCHAIN := PATH="$(TOOLCHAIN_BIN):$$PATH"
TOOLCHAIN := $(HOSTS)/toolchain/$(INSTALLED)
NPM_HOST := $(HOSTS)/0.1.0-rc.8/$(INSTALLED)
WHEEL_HOSTS := $(HOSTS)/0.1.5-rc.1/$(INSTALLED) $(HOSTS)/0.2.1-rc.2/$(INSTALLED)
JS_TOOLS := $(SHIM)/node_modules/$(INSTALLED)

RELEASE_BINARY := target/release/dsh-worktrees
PACKAGE := target/package
NODE_TEST := $(WITH_TOOLCHAIN) node --test --test-reporter=spec
JS_TESTS = $(filter-out $(SHIM)/test/install/%,$(wildcard $(SHIM)/test/*/*.test.js))

.PHONY: build demo package install bench test lint lint-rust lint-js test-rust test-js test-install test-tools hosts browser bundle

build:
	cargo build --release --locked

demo: build $(NPM_HOST)
	$(WITH_TOOLCHAIN) DSH_WORKTREES_BIN=$(RELEASE_BINARY) node $(SHIM)/dev/demo/run.js

# The tarball is marked with this machine's platform, as it carries a binary.
package: build
	rm -rf $(PACKAGE) && mkdir -p $(PACKAGE)/stage/bin
	tar -c -f - -C $(SHIM) --exclude node_modules . | tar -x -f - -C $(PACKAGE)/stage
	cp $(RELEASE_BINARY) $(PACKAGE)/stage/bin
	cp LICENSE $(PACKAGE)/stage
	cd $(PACKAGE)/stage && npm pkg delete scripts devDependencies
	cd $(PACKAGE)/stage && npm pkg set "os[0]=$$(node -p process.platform)" "cpu[0]=$$(node -p process.arch)"
	cd $(PACKAGE)/stage && npm pack --silent --pack-destination ..
	rm -r $(PACKAGE)/stage
	@ls $(PACKAGE)/*.tgz

# The profile goes on referring to the tarball, so it is kept in the dsh home, under a name that changes with its content.
# dsh needs pnpm; the pinned one is last on PATH, for users who have none.
install: package $(TOOLCHAIN)
	@command -v $(firstword $(DSH)) >/dev/null || { echo "There is no $(DSH) on PATH. Install dsh, or pass DSH=/path/to/dsh." >&2; exit 1; }
	mkdir -p "$(DSH_HOME)/dsh-worktrees/packages"
	tarball="$(DSH_HOME)/dsh-worktrees/packages/dsh-plugin-worktrees-$$(git hash-object $(PACKAGE)/*.tgz | cut -c1-12).tgz" && \
		cp $(PACKAGE)/*.tgz "$$tarball" && \
		PATH="$$PATH:$(TOOLCHAIN_BIN)" $(DSH) plugin --profile "$(PROFILE)" add "$$tarball"
	@echo "Installed. Restart dsh --profile $(PROFILE) to load the plugin."

bench: build
	REPO="$(REPO)" cargo bench --locked --bench steps

test: lint test-rust test-js test-install

lint: lint-rust lint-js

lint-rust:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

# The second run has the oldest git, and spares and the watcher off.
test-rust: test-tools
	git --version
	cargo test --locked
	DSH_WORKTREES_TEST_SHORTCUTS=off $(SHIM)/dev/with-oldest-git.sh cargo test --locked

test-js: test-tools browser hosts $(JS_TOOLS)
	cargo build --locked
	$(NODE_TEST) --test-timeout=300000 --test-concurrency=2 $(JS_TESTS)

# Apart from the others, as it builds for release.
test-install: test-tools build $(NPM_HOST)
	$(NODE_TEST) --test-timeout=1800000 $(SHIM)/test/install/*.test.js

test-tools:
	$(SHIM)/dev/need.sh git-lfs git-lfs
	[ "$$(uname)" != Linux ] || [ "$$(id -u)" != 0 ] || $(SHIM)/dev/need.sh mkfs.xfs xfsprogs
	$(SHIM)/dev/need.sh ps procps
	[ "$$(uname)" != Linux ] || $(SHIM)/dev/need.sh bwrap bubblewrap

hosts: $(NPM_HOST) $(WHEEL_HOSTS)

lint-js: $(JS_TOOLS)
	cd $(SHIM) && $(WITH_TOOLCHAIN) npm run --silent lint
	cd $(SHIM) && $(WITH_TOOLCHAIN) npm run --silent typecheck
	$(WITH_TOOLCHAIN) node $(SHIM)/sidebar/build.js --check

bundle: $(JS_TOOLS)
	$(WITH_TOOLCHAIN) node $(SHIM)/sidebar/build.js

# Set CHROMIUM to use a browser that is not `chromium` on PATH.
browser:
	$(SHIM)/dev/need.sh "$${CHROMIUM:-chromium}" chromium

$(TOOLCHAIN): $(wildcard $(PINS)/toolchain/*)
	mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && npm ci
	touch $@

$(JS_TOOLS): $(SHIM)/package-lock.json | $(TOOLCHAIN)
	cd $(SHIM) && $(WITH_TOOLCHAIN) npm ci --ignore-scripts
	touch $@

$(NPM_HOST): $(wildcard $(PINS)/0.1.0-rc.8/*) | $(TOOLCHAIN)
	mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && $(WITH_TOOLCHAIN) pnpm install --frozen-lockfile --reporter=append-only
	touch $@

# Later hosts are not whole on npm; DeepSeek ships them in a Python wheel.
$(WHEEL_HOSTS): $(HOSTS)/%/$(INSTALLED): $(PINS)/unpack_wheel.py | $(TOOLCHAIN)
	rm -rf $(@D)
	python3 -m pip download --quiet --no-deps --dest $(@D) deepseek-harness-runtime-bin==$*
	python3 $< $(@D)/*.whl $(@D)
	rm $(@D)/*.whl
	touch $@
