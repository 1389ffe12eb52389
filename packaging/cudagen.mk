# GNU Make rules that turn x.idl into x_cudagen.c and x_cudagen.h, or x_cudagen.hpp, beside it.
#
#   include $(shell pkg-config --variable=includedir cudagen)/cudagen.mk

CUDAGEN ?= cudagen
CUDAGEN_FLAGS ?=
CUDAGEN_CFLAGS ?= $(shell pkg-config --cflags cudagen)
CUDAGEN_LIBS ?= $(shell pkg-config --libs cudagen)
# Where the lists of imported files are kept.
CUDAGEN_DEPS ?= .cudagen-deps

# A new cudagen makes everything again.
cudagen_command := $(shell command -v $(CUDAGEN) | sed 's/[ \#]/\\&/g')

define cudagen_recipe
@mkdir -p $(CUDAGEN_DEPS)
$(CUDAGEN) $(CUDAGEN_FLAGS) $1 -o $(@D) --depfile $(CUDAGEN_DEPS)/$(subst /,+,$*)$2.d $<
endef

# One run of a pattern rule makes all its targets, so this is safe under -j.
%_cudagen.c %_cudagen.h: %.idl $(cudagen_command)
	$(call cudagen_recipe,,.c)

%_cudagen.hpp: %.idl $(cudagen_command)
	$(call cudagen_recipe,--lang=c++,.hpp)

# Make would otherwise delete them as intermediate files.
.PRECIOUS: %_cudagen.c %_cudagen.h %_cudagen.hpp

# The first rule of a list must not become the default goal.
cudagen_goal := $(.DEFAULT_GOAL)
-include $(wildcard $(CUDAGEN_DEPS)/*.d)
.DEFAULT_GOAL := $(cudagen_goal)
