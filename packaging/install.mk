# Installing. The program finds the rest from its own place, so the folders keep these places under PREFIX.
PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*define SITU_VERSION "\(.*\)"/\1/p' base/version.h)
TARGET = "$(DESTDIR)$(PREFIX)"

.PHONY: install deb

# Copies a file to a path under PREFIX, if the file exists.
install-file = $(if $(wildcard $(1)),install -D -m 644 $(1) $(TARGET)/$(2))

install: all
	install -D $(BUILD)/situ $(TARGET)/bin/situ
	$(call install-file,$(PLUGIN),lib/situ/situ-gdal.so)
	$(call install-file,include/situ/module.h,include/situ/module.h)
	$(call install-file,include/situ/situ.h,include/situ/situ.h)
	install -D -m 644 $(BUILD)/$(SONAME) $(TARGET)/lib/$(SONAME)
	ln -sf $(SONAME) $(TARGET)/lib/libsitu.so
	$(call install-file,packaging/situ.pc,share/pkgconfig/situ.pc)
	$(call install-file,packaging/libsitu.pc,share/pkgconfig/libsitu.pc)
	sed -i 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' $(TARGET)/share/pkgconfig/situ.pc $(TARGET)/share/pkgconfig/libsitu.pc
	$(call install-file,packaging/situ.1,share/man/man1/situ.1)
	$(call install-file,packaging/situ.bash,share/bash-completion/completions/situ)
	$(call install-file,packaging/situ.schema.json,share/situ/situ.schema.json)
	$(call install-file,packaging/study.sbatch,share/situ/study.sbatch)
	find $(wildcard $(SHIPPED)) -type f ! -name '*.gpkg*' -exec sh -c 'install -D -m 644 "$$1" "$$0/$$1"' $(TARGET)/share/situ {} \;
	install -D -m 644 -t $(TARGET)/share/doc/situ/docs docs/*
	$(call install-file,README.md,share/doc/situ/README.md)
	$(call install-file,CHANGELOG.md,share/doc/situ/CHANGELOG.md)
	packaging/notices $(CLIPS_NOTICE) > $(BUILD)/copyright
	install -m 644 $(BUILD)/copyright $(TARGET)/share/doc/situ/copyright
	ln -sfn ../../situ/examples $(TARGET)/share/doc/situ/examples

deb: all
	@tools/packages check deb
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb/debian/situ
	packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
