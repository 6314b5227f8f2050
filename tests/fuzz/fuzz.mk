# Fuzzing, with libFuzzer under ASan and UBSan. `make fuzz/model` runs one target, and `make -j2 fuzz` two at a time.
FUZZ_SECONDS ?= 600
FUZZ_FLAGS ?=
FUZZ_CC ?= clang
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzzer.c,%,$(filter %_fuzzer.c,$(FUZZ_SOURCES)))
FUZZERS := $(FUZZ_NAMES:%=$(BUILD)/%_fuzzer)
WRAPPED := $(shell sed -n 's/^INSTEAD_OF.\([a-z_]*\),.*/\1/p' tests/fuzz/fence.c)

.PHONY: fuzz fuzzers fuzz-programs

fuzz: $(FUZZ_NAMES:%=fuzz/%)

fuzz/%: fuzzers
	cd $(BUILD)/fuzz && G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=print_stacktrace=1 ./$*_fuzzer \
		-max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=60 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$*- $(FUZZ_FLAGS) corpus/$*

fuzzers:
	@tools/packages install build run fuzz
	@$(MAKE) $(AGAIN) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' WERROR= \
		CFLAGS='$(SANITIZE_FLAGS) -fsanitize=fuzzer-no-link -DSTEPS_PER_INSTANT=10000' fuzz-programs
	@python3 tests/fuzz/seeds.py $(BUILD)/fuzz/corpus

fuzz-programs: $(FUZZERS)

$(call objects,$(FUZZ_SOURCES)): $(BUILD)/%.o: %.c $(BUILD)/flags
	@echo "compile $<" && mkdir -p $(@D)
	@$(COMPILE) -c $< -o $@

$(FUZZERS): $(BUILD)/%: $(call objects,tests/fuzz/%.c tests/fuzz/trial.c tests/fuzz/fence.c) $(BUILD)/libsitu.a $(CLIPS_ARCHIVE)
	@echo "link $@"
	@$(LINK) -fsanitize=fuzzer $(WRAPPED:%=-Wl,--wrap=%) $^ $(LIBRARIES) -o $@

-include $(FUZZ_SOURCES:%.c=$(BUILD)/%.d)
