# docs/contributing.md describes the targets.
BUILD ?= build
CFLAGS ?= -O2 -g
WERROR ?= -Werror
.DEFAULT_GOAL := all

FOLDERS = kernel base units gis tables db expert model executors engine workbench
SHIPPED = library rules examples
PACKAGES = glib-2.0 gio-2.0 yaml-0.1 sqlite3 libpq jansson geos minizip
PLUGIN_PACKAGES = gdal proj glib-2.0 geos jansson

include tools/clips.mk

pkg-config = $(shell pkg-config $(1) 2>/dev/null)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 -ffp-contract=off \
	-I. -Iinclude -I$(BUILD) $(CLIPS_INCLUDE) \
	$(patsubst -I%,-isystem %,$(call pkg-config,--cflags $(PACKAGES) $(PLUGIN_PACKAGES)))
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
COMPILE := $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
SHARABLE := -fPIC -fvisibility=hidden -fno-semantic-interposition
LINK := $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,--build-id
LIBRARIES := $(call pkg-config,--libs $(PACKAGES)) -ludunits2 -lcsv $(CLIPS_LIBRARY) -ldl -lm

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
SOURCES := $(filter-out workbench/cli/main.c gis/gdal/%,$(wildcard $(FOLDERS:=/*.c) $(FOLDERS:=/*/*.c)))
ENGINE_SOURCES := $(filter-out workbench/%,$(SOURCES))
PLUGIN_SOURCES := $(wildcard gis/gdal/*.c)
UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
SUPPORT_SOURCES := $(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c tests/support/*.c))
ALL_SOURCES := workbench/cli/main.c $(SOURCES) $(PLUGIN_SOURCES) $(UNIT_SOURCES) $(SUPPORT_SOURCES)
EMBEDDED := $(addprefix $(BUILD)/,$(shell sed -n 's|^.include "\(embedded/.*\)".*|\1|p' $(ALL_SOURCES)))
PLUGIN := $(BUILD)/lib/situ/situ-gdal.so
SONAME := libsitu.so.1
EXAMPLE_DATABASES := $(patsubst %.sql,%.sqlite,$(wildcard examples/*/*.sql))
EXAMPLE_GRIDS := $(basename $(wildcard examples/*/*.awk))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)

# Targets that install packages first go on in a second make, which finds the new libraries.
AGAIN = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
SANITIZE_FLAGS = -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZED = BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE_FLAGS)'

.PHONY: all demo programs sanitize clean FORCE
.DELETE_ON_ERROR:
.SUFFIXES:

all: $(BUILD)/situ $(BUILD)/libsitu.so $(EXAMPLE_DATABASES) $(EXAMPLE_GRIDS)

demo:
	@tools/packages install build run
	@$(MAKE) $(AGAIN) all
	@rm -f $(BUILD)/demo.gpkg
	$(BUILD)/situ compare examples/district/model.yaml --answers examples/district/answers.csv --replicates 3 -o $(BUILD)/demo.gpkg
	$(BUILD)/situ report $(BUILD)/demo.gpkg -o $(BUILD)/demo.html
	@echo "Open this in a browser: $(abspath $(BUILD)/demo.html)"
	@echo "To work on the district in the workbench: $(BUILD)/situ serve examples/district/model.yaml"

programs: all $(UNIT_TESTS)

sanitize:
	@$(MAKE) $(AGAIN) $(SANITIZED) $(or $(filter $(BUILD)/sanitize/%,$(MAKECMDGOALS)),all)

$(BUILD)/sanitize/%: sanitize
	@:

clean:
	rm -rf $(BUILD) $(EXAMPLE_DATABASES) $(EXAMPLE_GRIDS)

# Writes the text to the target if it differs, so that what depends on it is made again.
remember = mkdir -p $(@D) && text='$(subst ','\'',$(1))' && { [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || echo "$$text" > $@; }

$(BUILD)/flags: FORCE | $(BUILD)/checked
	@$(call remember,$(COMPILE) $(SHARABLE) $(LINK) $(CLIPS))

$(BUILD)/sources: FORCE
	@$(call remember,$(SOURCES) $(PLUGIN_SOURCES) $(SUPPORT_SOURCES))

$(BUILD)/checked: packaging/packages.txt | $(CLIPS_HEADERS)
	@tools/packages check build run
	@pkg-config --print-errors --exists $(PACKAGES) $(PLUGIN_PACKAGES)
	@$(check-clips)
	@mkdir -p $(@D) && touch $@

# `#include "embedded/PATH.inc"` gives a file as a string literal. PATH starts from here or else from /.
embed = mkdir -p $(@D) && { echo '""'; od -An -v -w64 -tx1 $< | sed 's/ /\\x/g; s/.*/"&"/'; } > $@

$(EMBEDDED):

# The direction numbers of Sobol's sequence: the two arrays in a header of Boost's, which is otherwise C++.
$(BUILD)/embedded/sobol_table.inc: /usr/include/boost/random/detail/sobol_table.hpp
	@mkdir -p $(@D) && sed -n '/static const value_type/,/};/p' $< > $@

# `embedded/FOLDER/all.js.inc` joins a folder's scripts by name, with main.js last, and `all.css.inc` its styles.
PAGES = workbench/page workbench/report/page workbench/serve/page
parts = $(filter-out %/main.$(2),$(sort $(wildcard $(1)/*.$(2)))) $(wildcard $(1)/main.$(2))
define joined
$(BUILD)/embedded/$(1)/all.$(2): $(call parts,$(1),$(2)) $(wildcard $(1))
	@mkdir -p $$(@D) && cat /dev/null $$(filter %.$(2),$$^) > $$@
$(BUILD)/embedded/$(1)/all.$(2).inc: $(BUILD)/embedded/$(1)/all.$(2)
	@$$(embed)
endef
$(foreach page,$(PAGES),$(foreach kind,js css,$(eval $(call joined,$(page),$(kind)))))

# The units of UDUNITS.
$(BUILD)/embedded/unit_table.inc: tools/unit_table.c units/private.h $(wildcard /usr/share/xml/udunits/*.xml) | $(BUILD)/checked
	@mkdir -p $(@D) && $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $< $(call pkg-config,--libs glib-2.0) -ludunits2 -o $(@:.inc=)
	@env -u UDUNITS2_XML_PATH $(@:.inc=) > $@

# The store that each new one is a copy of.
$(BUILD)/embedded/blank.gpkg: db/store/time_text.sed db/layers/core.sql $(addprefix db/store/,schema.sql shapes.sql firings.sql) | $(BUILD)/checked
	@mkdir -p $(@D) && rm -f $@
	@{ echo 'PRAGMA page_size = 8192; BEGIN;' && sed -E -f $^ && echo 'COMMIT;'; } | sqlite3 -init /dev/null -bail $@

$(BUILD)/embedded/blank.gpkg.inc: $(BUILD)/embedded/blank.gpkg
	@$(embed)

$(BUILD)/embedded/%.inc: %
	@$(embed)

$(BUILD)/embedded/%.inc: /%
	@$(embed)

$(call objects,$(ALL_SOURCES)): $(BUILD)/%.o: %.c $(BUILD)/flags | $(EMBEDDED)
	@echo "compile $<" && mkdir -p $(@D)
	@$(COMPILE) $(if $(filter $<,$(PLUGIN_SOURCES)),-fPIC) $(if $(filter $<,$(ENGINE_SOURCES)),$(SHARABLE)) -c $< -o $@

# The program and the shared library hold the same objects of the engine, and a hash of those names the build.
$(BUILD)/engine_hash.o: $(call objects,$(ENGINE_SOURCES)) $(CLIPS_ARCHIVE)
	@echo "const char version_engine_hash[] = \"$$(cat $^ | sha1sum | cut -c1-40)\";" | $(CC) $(SHARABLE) -xc -c - -o $@

$(BUILD)/$(SONAME): $(call objects,$(ENGINE_SOURCES)) $(BUILD)/engine_hash.o $(CLIPS_ARCHIVE) $(BUILD)/sources | $(PLUGIN) $(BUILD)/share/situ
	@echo "link $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME),--exclude-libs,ALL,-z,nodelete $(filter %.o %.a,$^) $(LIBRARIES) -o $@

$(BUILD)/libsitu.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/libsitu.a: $(call objects,$(SOURCES)) $(BUILD)/engine_hash.o
$(BUILD)/libsupport.a: $(call objects,$(SUPPORT_SOURCES))
$(BUILD)/libsitu.a $(BUILD)/libsupport.a: $(BUILD)/sources
	@rm -f $@ && $(AR) rcs --thin $@ $(filter %.o,$^)

$(PLUGIN): $(call objects,$(PLUGIN_SOURCES) gis/layer_cells.c gis/layer_properties.c) $(BUILD)/sources
	@echo "link $@" && mkdir -p $(@D)
	@$(LINK) -shared $(filter %.o,$^) $(call pkg-config,--libs $(PLUGIN_PACKAGES)) -lm -o $@

$(EXAMPLE_DATABASES): %.sqlite: %.sql
	@rm -f $@ && sqlite3 -bail $@ < $<

$(filter %.asc,$(EXAMPLE_GRIDS)): %: %.awk
	@LC_ALL=C awk -f $< > $@

$(filter %.nc,$(EXAMPLE_GRIDS)): %: %.awk
	@LC_ALL=C awk -f $< | ncgen -o $@

# The layout of an installation, which base/home.c looks for.
$(BUILD)/share/situ:
	@mkdir -p $@ && for folder in $(SHIPPED); do ln -sfnr $$folder $@/$$folder; done

$(BUILD)/tests/share:
	@mkdir -p $(@D) && ln -sfn ../lib $(@D)/lib && ln -sfn ../share $@

$(BUILD)/situ: $(BUILD)/workbench/cli/main.o $(BUILD)/libsitu.a $(CLIPS_ARCHIVE) | $(PLUGIN) $(BUILD)/share/situ
	@echo "link $@"
	@$(LINK) $^ $(LIBRARIES) -o $@

$(UNIT_TESTS): %: %.o $(BUILD)/libsupport.a $(BUILD)/libsitu.a $(CLIPS_ARCHIVE) | $(PLUGIN) $(BUILD)/share/situ $(BUILD)/tests/share
	@echo "link $@"
	@$(LINK) $^ $(LIBRARIES) -lcmocka -o $@

include tools/checks.mk tools/cluster.mk tests/api/api.mk tests/fuzz/fuzz.mk packaging/install.mk python/python.mk

-include $(ALL_SOURCES:%.c=$(BUILD)/%.d)
