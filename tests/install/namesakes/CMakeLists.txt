cmake_minimum_required(VERSION 3.20)
project(namesakes C)
find_package(cudagen REQUIRED)

set(descriptions both.idl fluid/types.idl solid/types.idl)
add_library(sender SHARED sender.c)
set_property(TARGET sender PROPERTY C_VISIBILITY_PRESET hidden)
cudagen_generate(TARGET sender IDL ${descriptions})

add_executable(app main.c)
cudagen_generate(TARGET app IDL ${descriptions})
target_link_libraries(app PRIVATE sender)
