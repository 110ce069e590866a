VERSION := 0.2.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
FUZZ_SECONDS ?= 600
FUZZ_SEED ?= 0

# What `make setup` installs. DEV=1 adds what lint, sanitize, fuzz and bench need, and what some tests skip without.
PACKAGES := build-essential pkg-config libgsl-dev libglib2.0-dev libyaml-dev libjson-c-dev libyajl-dev zlib1g-dev \
            gnuplot-nox libprotobuf-c-dev protobuf-c-compiler libmicrohttpd-dev libcmocka-dev python3-pytest parallel
# Debian's name for perf, then Ubuntu's. Only `simprof record` and reading perf.data need it.
PERF_PACKAGES := linux-perf linux-tools-generic
DEV_PACKAGES := clang clang-format clang-tidy libomp-dev libclang-rt-dev flake8 mypy python3-numpy python3-simpy3 \
                chromium chromium-driver python3-selenium eslint \
                mawk man-db zsh locales git golang-go google-perftools ruby-stackprof nodejs default-jdk-headless
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get
# apt prints hundreds of lines, which are shown only if it fails. A question would go unseen, so none may be asked.
APT_INSTALL = { said=$$({ $(APT) update && $(APT) install -y --no-install-recommends \
    -o Dpkg::Options::=--force-confold $(1); } 2>&1 </dev/null) || { echo "$$said"; false; }; }
# libmicrohttpd gives only its header; see cli/explore/http_library.h.
LIBRARIES := gsl glib-2.0 yaml-0.1 json-c yajl zlib libprotobuf-c libmicrohttpd
FOLDERS := base samples estimators workloads sim hardware experiments cli
# The least version of each that has every call used. Those of Debian 12 are the ones tested.
LEAST := gsl:2.5 glib-2.0:2.72 yaml-0.1:0.2 json-c:0.14 yajl:2.1 zlib:1.2.4 libprotobuf-c:1.3 libmicrohttpd:0.9.73

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla
# Contraction is off so that every instruction set rounds alike. The other two change no value, and let loops vectorize.
ARITHMETIC := -ffp-contract=off -fno-math-errno -fno-trapping-math
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -fopenmp $(ARITHMETIC) -I. -I$(BUILD) -DSIMPROF_VERSION='"$(VERSION)"'
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Wno-pass-failed
# pkg-config is asked late, so that `make setup` can install it first.
INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(TUNING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -fopenmp -Wl,--as-needed -o $@ $^ $(shell pkg-config --libs $(LIBRARIES)) -lm -ldl

SOURCES := $(wildcard $(FOLDERS:=/*.c) $(FOLDERS:=/*/*.c))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/main.c,$(SOURCES)))
PPROF_SCHEMA := $(BUILD)/samples/formats/pprof.pb-c
OBJECTS += $(PPROF_SCHEMA).o
WIDE_LANES := $(BUILD)/sim/kernels/lanes-avx2.o $(BUILD)/sim/kernels/lanes-avx512.o
WIDE_STEP_LANES := $(subst /lanes-,/step_lanes-,$(WIDE_LANES))
WIDE_FLAGS = -m$(subst 512,512f,$*) -mbmi2 -DLANES_NAME=$*
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),)
OBJECTS += $(WIDE_LANES) $(WIDE_STEP_LANES)
endif
LIBRARY := $(BUILD)/libsimprof.a
EMBEDDED_FILES := $(sort $(wildcard $(FOLDERS:=/*/*.yaml) $(addprefix cli/web/*.,html css js)))
EMBEDDED := $(patsubst %/,$(BUILD)/%.inc,$(sort $(dir $(EMBEDDED_FILES))))
MANUALS := $(BUILD)/manual/man $(BUILD)/manual/bash $(BUILD)/manual/zsh
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
FUZZ_TARGETS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
C_FILES := $(SOURCES) $(wildcard tests/*/*.c bench/*/*.c)
HEADERS := $(wildcard $(FOLDERS:=/*.h) $(FOLDERS:=/*/*.h) tests/*/*.h)
SETUP_FIRST := $(filter setup,$(MAKECMDGOALS))

.PHONY: all setup run install uninstall dist test unit-test cli-test sanitize fuzz bench lint lint-scripts format clean
.SECONDARY:
.DELETE_ON_ERROR:
# V=1 shows the commands. Work goes to all cores, unless -j says otherwise or `clean` must finish first.
$(V).SILENT:
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

all: $(BUILD)/simprof $(MANUALS)

setup:
ifneq ($(shell command -v apt-get),)
	missing=$$(for package in $(PACKAGES) $(if $(DEV),$(DEV_PACKAGES)); do \
	    dpkg-query -W -f '$${db:Status-Status}' $$package 2>/dev/null | grep -qx installed || echo $$package; done); \
	[ -z "$$missing" ] || { echo Installing with apt: $$missing | fold -s -w 80; $(call APT_INSTALL,$$missing); }
	command -v perf >/dev/null || { echo "Installing perf with apt"; \
	    for package in $(PERF_PACKAGES); do $(call APT_INSTALL,$$package) >/dev/null && exit; done; \
	    echo "perf could not be installed, and simprof record needs it"; }
else
	echo "There is no apt here. simprof needs gcc or clang with OpenMP, pkg-config, protoc-c, and these with their headers:"
	found=yes; for entry in $(filter $(LIBRARIES:=:%),$(LEAST)); do \
	    have=$$(pkg-config --modversion "$${entry%:*}" 2>/dev/null) || have=missing; \
	    pkg-config --exists "$${entry%:*} >= $${entry#*:}" 2>/dev/null || found=; \
	    printf '  %-14s %-7s or later (%s)\n' "$${entry%:*}" "$${entry#*:}" "$$have"; \
	done; \
	echo "Plots need gnuplot, simprof record needs perf, and the tests need cmocka and pytest."; [ -n "$$found" ]
endif

run: $(BUILD)/simprof
	printf '\n$$ %s\n' '$< --period 1ms --jitter 5%'
	$< --period 1ms --jitter 5%

# ---- Building

$(BUILD)/simprof: $(BUILD)/cli/main.o $(LIBRARY)
	$(LINK)

$(LIBRARY): $(OBJECTS)
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/started: | $(SETUP_FIRST)
	echo "Building simprof in $(BUILD)/; make V=1 shows the commands"
	mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c Makefile | $(BUILD)/started $(EMBEDDED) $(SETUP_FIRST)
	@mkdir -p $(@D)
	$(COMPILE)

# The kernels' speed otherwise moves by several percent with where the linker happens to put them.
$(BUILD)/sim/%.o: TUNING := -falign-loops=64

$(BUILD)/cli/output/flame_svg.o: cli/output/flame_svg.js

$(WIDE_LANES): $(BUILD)/sim/kernels/lanes-%.o: sim/kernels/lanes.c Makefile | $(SETUP_FIRST)
	@mkdir -p $(@D)
	$(COMPILE) $(WIDE_FLAGS)

$(WIDE_STEP_LANES): $(BUILD)/sim/kernels/step_lanes-%.o: sim/kernels/step_lanes.c Makefile | $(SETUP_FIRST)
	@mkdir -p $(@D)
	$(COMPILE) $(WIDE_FLAGS)

$(PPROF_SCHEMA).c $(PPROF_SCHEMA).h &: samples/formats/pprof.proto | $(SETUP_FIRST)
	@mkdir -p $(BUILD)
	protoc-c --c_out=$(BUILD) $<

$(PPROF_SCHEMA).o: $(PPROF_SCHEMA).c Makefile
	$(COMPILE)

$(BUILD)/samples/formats/pprof.o $(BUILD)/tidy/samples/formats/pprof.c.ok: $(PPROF_SCHEMA).h

$(BUILD)/manual/write: $(BUILD)/cli/manual/main.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

$(MANUALS): $(BUILD)/manual/write
	$< $(@F) > $@

# A folder of YAML files, or of a web page's, becomes the records of base/embedded.h.
.SECONDEXPANSION:
$(EMBEDDED): $(BUILD)/%.inc: % $$(filter $$(wildcard $$*/*),$(EMBEDDED_FILES))
	@mkdir -p $(@D)
	@for file in $(filter $(EMBEDDED_FILES),$^); do \
	    echo "{\"$$(basename $$file .yaml)\","; sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; \
	done > $@

clean:
	rm -rf $(BUILD)

# ---- Installing

ROOT = $(DESTDIR)$(PREFIX)

install: all
	install -D -m 755 $(BUILD)/simprof "$(ROOT)/bin/simprof"
	install -D -m 644 $(BUILD)/manual/man "$(ROOT)/share/man/man1/simprof.1"
	install -D -m 644 $(BUILD)/manual/bash "$(ROOT)/share/bash-completion/completions/simprof"
	install -D -m 644 $(BUILD)/manual/zsh "$(ROOT)/share/zsh/site-functions/_simprof"
	install -D -m 644 -t "$(ROOT)/share/doc/simprof" README.md CHANGELOG.md LICENSE
	install -D -m 644 -t "$(ROOT)/share/doc/simprof/docs" docs/*

uninstall:
	cd "$(ROOT)" && rm -rf bin/simprof share/man/man1/simprof.1 share/bash-completion/completions/simprof \
	    share/zsh/site-functions/_simprof share/doc/simprof

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=simprof-$(VERSION)/ -o $(BUILD)/simprof-$(VERSION).tar.gz HEAD

# ---- Checking

test: unit-test cli-test

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(LIBRARY)
	$(LINK) -lcmocka

# It passes vectors wider than the baseline has, but only to inlined functions.
$(BUILD)/tests/unit/test_kernels.o $(BUILD)/tidy/tests/unit/test_kernels.c.ok: WARNINGS += -Wno-psabi

# test_work counts the basic blocks that trials run, in a copy of their code that is built the same way for any CFLAGS.
METERED := $(wildcard sim/engine/*.c sim/scheduler/*.c sim/kernels/*_kernel.c workloads/*walker*.c) sim/trial.c \
           sim/schedule.c workloads/cursor.c workloads/indexed_timeline.c samples/symbols.c samples/tally.c \
           $(addprefix experiments/,correlation.c latency.c simulate/replays.c spectrum.c windows.c) \
           $(addprefix estimators/,batch_means.c interval.c lag_screen.c order.c robust.c stays.c timers.c variogram.c)

$(BUILD)/metered/%.o: override CFLAGS := -O2 -fsanitize-coverage=trace-pc
$(BUILD)/metered/%.o: %.c Makefile | $(SETUP_FIRST)
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/tests/unit/test_work: $(BUILD)/tests/unit/test_work.o $(METERED:%.c=$(BUILD)/metered/%.o) $(LIBRARY)
	$(LINK) -lcmocka -Wl,--wrap=affordable_replays

-include $(METERED:%.c=$(BUILD)/metered/%.d)

unit-test: $(UNIT_TESTS)
	@for program in $^; do $$program || exit; done

cli-test: all | unit-test
	SIMPROF=$(abspath $(BUILD)/simprof) $(PYTHON) -m pytest -q -rs tests/cli

sanitize:
	G_SLICE=always-malloc $(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)' test

fuzz:
	G_SLICE=always-malloc $(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
	    $(FUZZ_TARGETS:%=fuzz-%)

$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

fuzz-%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -seed=$(FUZZ_SEED) -timeout=25 -max_len=4096 -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=$(BUILD)/ $(BUILD)/corpus/$* tests/fuzz/seeds/$* $(if $(filter workload,$*),workloads/builtin)

$(BUILD)/loop $(BUILD)/steps: $(BUILD)/%: bench/peers/%.c
	@mkdir -p $(@D)
	$(CC) -O3 -march=native -o $@ $< -lm

# The same with room for a trace's steps, and the size of guide table that serves it best.
$(BUILD)/long-loop: bench/peers/loop.c
	@mkdir -p $(@D)
	sed 's/GUIDE_BITS = 14, MAX_STEPS = 4096/GUIDE_BITS = 18, MAX_STEPS = 1 << 18/; s/uint16_t/uint32_t/g' $< | \
	    $(CC) -O3 -march=native -o $@ -x c - -lm

bench: $(BUILD)/simprof $(BUILD)/loop $(BUILD)/long-loop $(BUILD)/steps
	$(PYTHON) bench/bench.py $^
	$(PYTHON) bench/analyze.py $<
	$(PYTHON) bench/formats.py $<
	$(PYTHON) bench/traces.py $<
	$(PYTHON) bench/commands.py $<

# Each page's script is checked whole, as cli/web/web_page.c joins it. The path lets any Node run Debian's eslint.
lint-scripts:
	cd cli/web && for own in 'period_curve.js controls.js explore.js' handout.js; do \
	    cat charts.js pictures.js views.js $$own | \
	    NODE_PATH=/usr/share/nodejs eslint -f unix --stdin --stdin-filename "$${own##* }" || exit; done

lint: lint-scripts $(C_FILES:%=$(BUILD)/tidy/%.ok)
	@clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	$(PYTHON) -m flake8 bench tests
	$(PYTHON) -m mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy bench/*.py bench/peers/*.py

$(BUILD)/tidy/%.ok: % .clang-tidy $(HEADERS) | $(EMBEDDED) $(SETUP_FIRST)
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) $(WARNINGS) -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@

format:
	clang-format -i $(C_FILES) $(HEADERS)

-include $(wildcard $(FOLDERS:%=$(BUILD)/%/*.d) $(FOLDERS:%=$(BUILD)/%/*/*.d) $(BUILD)/tests/*/*.d)
