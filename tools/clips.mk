# Where CLIPS comes from: Debian's package, or the unpacked 6.3 source release in CLIPS=DIR, which is built into the
# program. A build folder remembers DIR in a link, which also lets the code include <clips/clips.h> either way.
CLIPS_LINK := $(BUILD)/clips/include/clips
CLIPS ?= $(realpath $(CLIPS_LINK))
CLIPS_ADVICE = unpack its source release 6.30, clips_core_source_630, and give make CLIPS=that/folder

ifeq ($(CLIPS),)

CLIPS_LIBRARY := -l:libclips.so.6
check-clips = echo '\#include <clips/clips.h>' | $(CC) $(CPPFLAGS) -E - >/dev/null 2>&1 || \
	{ echo "CLIPS is missing. Debian 12 has it as libclips-dev. On Debian 13 and elsewhere, $(CLIPS_ADVICE)" >&2; exit 1; }

else

CLIPS_CORE := $(realpath $(dir $(firstword $(wildcard $(CLIPS)/clips.h $(CLIPS)/core/clips.h $(CLIPS)/*/core/clips.h))))
ifeq ($(if $(CLIPS_CORE),$(shell grep -ls 'define VERSION_STRING "6\.3' $(CLIPS_CORE)/constant.h)),)
$(error $(CLIPS) does not hold the source of CLIPS 6.3, and 6.4 has another interface: $(CLIPS_ADVICE))
endif
override CLIPS := $(CLIPS_CORE)
export CLIPS

CLIPS_HEADERS := $(CLIPS_LINK)
CLIPS_INCLUDE := -isystem $(dir $(CLIPS_LINK))
CLIPS_ARCHIVE := $(BUILD)/clips/libclips.a
CLIPS_NOTICE := $(wildcard $(CLIPS)/../readme.txt)
CLIPS_OBJECTS := $(patsubst $(CLIPS)/%.c,$(BUILD)/clips/%.o,$(filter-out %/main.c,$(wildcard $(CLIPS)/*.c)))
check-clips = true

$(CLIPS_LINK): FORCE
	@mkdir -p $(@D) && ln -sfn $(CLIPS) $@

# It is not our code, so it gets neither our warnings nor the sanitizers.
$(CLIPS_OBJECTS): $(BUILD)/clips/%.o: $(CLIPS)/%.c $(BUILD)/flags
	@echo "compile $<"
	@$(CC) -std=gnu89 -O2 -w -fPIC -fno-strict-aliasing -c $< -o $@

$(CLIPS_ARCHIVE): $(CLIPS_OBJECTS)
	@rm -f $@ && $(AR) rcs $@ $^

endif
