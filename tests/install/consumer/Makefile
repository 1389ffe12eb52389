include $(shell pkg-config --variable=includedir cudagen)/cudagen.mk

CUDAGEN_FLAGS = -I types
CPPFLAGS += -I types $(CUDAGEN_CFLAGS)

consumer: main.o path_cudagen.o types/point_cudagen.o
	$(CC) -o $@ $^ $(CUDAGEN_LIBS)

main.o path_cudagen.o: path_cudagen.h types/point_cudagen.h

with_messages: main.o message.o path_cudagen.o types/point_cudagen.o
	$(CC) -o $@ $^ $(CUDAGEN_MPI_LIBS)

message.o: CPPFLAGS += $(CUDAGEN_MPI_CFLAGS)
message.o: path_cudagen_mpi.h types/point_cudagen_mpi.h
