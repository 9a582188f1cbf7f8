PROFILE ?= web

SHIM := plugin-shim
HOSTS := target/hosts
PINS := $(SHIM)/dev/hosts
INSTALLED := .installed

# The hosts need a newer Node than many machines have, so they and the JS checks run on a pinned one.
WITH_TOOLCHAIN := PATH="$(CURDIR)/$(HOSTS)/toolchain/node_modules/.bin:$$PATH"
TOOLCHAIN := $(HOSTS)/toolchain/$(INSTALLED)
NPM_HOST := $(HOSTS)/0.1.0-rc.8/$(INSTALLED)
WHEEL_HOSTS := $(HOSTS)/0.1.5-rc.1/$(INSTALLED) $(HOSTS)/0.2.1-rc.2/$(INSTALLED)
JS_TOOLS := $(SHIM)/node_modules/$(INSTALLED)

.PHONY: hosts lint-js

hosts: $(NPM_HOST) $(WHEEL_HOSTS)

lint-js: $(JS_TOOLS)
	cd $(SHIM) && $(WITH_TOOLCHAIN) npm run --silent lint
	cd $(SHIM) && $(WITH_TOOLCHAIN) npm run --silent typecheck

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
