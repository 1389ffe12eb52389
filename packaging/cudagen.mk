# GNU Make rules that turn x.idl into x_cudagen.c and x_cudagen.h, or x_cudagen.hpp, beside it,
# and into the headers for MPI.
#
#   include $(shell pkg-config --variable=includedir cudagen)/cudagen.mk

CUDAGEN ?= cudagen
CUDAGEN_FLAGS ?=
CUDAGEN_CFLAGS ?= $(shell pkg-config --cflags cudagen)
CUDAGEN_LIBS ?= $(shell pkg-config --libs cudagen)
CUDAGEN_MPI_CFLAGS ?= $(shell pkg-config --cflags cudagen_mpi)
CUDAGEN_MPI_LIBS ?= $(shell pkg-config --libs cudagen_mpi)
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

# A run with --mpi writes the other outputs too, which other jobs may be reading. So it runs aside.
cudagen_aside = $(CUDAGEN_DEPS)/$(subst /,+,$@)
define cudagen_mpi_recipe
$(CUDAGEN) $(CUDAGEN_FLAGS) $1 --mpi -o $(cudagen_aside) $<
@mv $(cudagen_aside)/$(@F) $@ && rm -r $(cudagen_aside)
endef

%_cudagen_mpi.h: %.idl %_cudagen.h
	$(call cudagen_mpi_recipe,)

%_cudagen_mpi.hpp: %.idl %_cudagen.hpp
	$(call cudagen_mpi_recipe,--lang=c++)

# Make would otherwise delete them as intermediate files.
.PRECIOUS: %_cudagen.c %_cudagen.h %_cudagen.hpp %_cudagen_mpi.h %_cudagen_mpi.hpp

# The first rule of a list must not become the default goal.
cudagen_goal := $(.DEFAULT_GOAL)
-include $(wildcard $(CUDAGEN_DEPS)/*.d)
.DEFAULT_GOAL := $(cudagen_goal)
