# The Python package. It reads situ.h and opens the library through two links in its folder, so nothing is compiled.
PACKAGE_FILES := $(wildcard python/situ/*.py) python/situ/py.typed
BUILT_PACKAGE := $(BUILD)/python/situ

# Where Debian's Python looks for packages under PREFIX. If it looks nowhere there, PYTHONPATH must name the folder.
SEARCHED_FOLDER = $(shell /usr/bin/python3 python/searched_folder.py "$(PREFIX)" 2>/dev/null)
PYTHON_FOLDER ?= $(or $(SEARCHED_FOLDER),lib/python3/dist-packages)
INSTALLED_PACKAGE = $(TARGET)/"$(PYTHON_FOLDER)"/situ

.PHONY: install-python

all: $(PACKAGE_FILES:%=$(BUILD)/%) $(BUILT_PACKAGE)/situ.h $(BUILT_PACKAGE)/libsitu.so

link-to-first = mkdir -p $(@D) && ln -sfr $< $@

$(PACKAGE_FILES:%=$(BUILD)/%): $(BUILD)/%: %
	@$(link-to-first)

$(BUILT_PACKAGE)/situ.h: include/situ/situ.h
	@$(link-to-first)

$(BUILT_PACKAGE)/libsitu.so: $(BUILD)/$(SONAME)
	@$(link-to-first)

install: install-python

install-python:
	install -D -m 644 -t $(INSTALLED_PACKAGE) $(PACKAGE_FILES)
	ln -sfr $(TARGET)/include/situ/situ.h $(INSTALLED_PACKAGE)/situ.h
	ln -sfr $(TARGET)/lib/$(SONAME) $(INSTALLED_PACKAGE)/libsitu.so
