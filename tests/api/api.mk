# Tests of include/situ/situ.h. They are linked against libsitu.so, and so see only what it exports.
API_SOURCES := $(wildcard tests/api/*.c)
API_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(API_SOURCES)))
API_SUPPORT := $(call objects,$(filter-out %_test.c,$(API_SOURCES)) tests/support/random_model.c base/scratch.c)

programs: $(API_TESTS)

$(call objects,$(API_SOURCES)): $(BUILD)/%.o: %.c $(BUILD)/flags
	@echo "compile $<" && mkdir -p $(@D)
	@$(COMPILE) -c $< -o $@

$(API_TESTS): %: %.o $(API_SUPPORT) $(BUILD)/$(SONAME)
	@echo "link $@"
	@$(LINK) $^ -Wl,-rpath,'$$ORIGIN/../..' $(call pkg-config,--libs glib-2.0 sqlite3) -lcmocka -lm -o $@

-include $(API_SOURCES:%.c=$(BUILD)/%.d)
