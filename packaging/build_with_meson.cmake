# Builds cudagen while CMake configures, with the compilers of the enclosing project.

find_program(CUDAGEN_MESON meson NO_CMAKE_FIND_ROOT_PATH)
if(NOT CUDAGEN_MESON)
  message(FATAL_ERROR "Building cudagen needs Meson and Ninja. Install them, or set CUDAGEN_MESON.")
endif()
set(CUDAGEN_MESON_OPTIONS "" CACHE STRING "More options for `meson setup`, such as -Dmpi=disabled")

function(_cudagen_run_meson)
  execute_process(COMMAND "${CUDAGEN_MESON}" ${ARGN}
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Building cudagen failed:\n${output}")
  endif()
  if(output MATCHES "WARNING: ([^\n]*CUDAGEN_DEVICE[^\n]*)")
    message(WARNING "${CMAKE_MATCH_1}")
  endif()
endfunction()

# Appends `key = [word...]` to the text of a Meson machine file.
function(_cudagen_add_setting text key)
  list(JOIN ARGN "''', '''" words)
  set(${text} "${${text}}${key} = ['''${words}''']\n" PARENT_SCOPE)
endfunction()

# Builds in the folder `name`, and installs in `prefix`. The arguments after `machine` are options.
function(_cudagen_build name machine_option machine)
  set(build "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set(options --prefix=${prefix} -Dexamples=false -Dimport=disabled ${ARGN} ${CUDAGEN_MESON_OPTIONS})
  # Meson reads a machine file only once, so other settings need a new build.
  string(MD5 settings "${CMAKE_CURRENT_SOURCE_DIR};${options};${machine}")
  if(NOT EXISTS "${build}/build.ninja" OR NOT settings STREQUAL "${_cudagen_${name}_settings}")
    message(STATUS "Building cudagen with Meson")
    file(REMOVE_RECURSE "${build}")
    file(WRITE "${build}.ini" "${machine}")
    _cudagen_run_meson(setup ${options} ${machine_option} "${build}.ini" "${build}"
      "${CMAKE_CURRENT_SOURCE_DIR}")
    set(_cudagen_${name}_settings "${settings}" CACHE INTERNAL "")
  endif()
  _cudagen_run_meson(install -C "${build}" --only-changed)
endfunction()

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
set(machine "[binaries]\n")
set(runtime_options "")
if(CMAKE_C_COMPILER_LOADED)
  set(compiler ${CMAKE_C_COMPILER_LAUNCHER} "${CMAKE_C_COMPILER}")
  if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES Clang)
    list(APPEND compiler "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND compiler "--sysroot=${CMAKE_SYSROOT}")
  endif()
  _cudagen_add_setting(machine c ${compiler})
  _cudagen_add_setting(machine ar "${CMAKE_AR}")
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "A cross build of cudagen needs a project with C enabled")
endif()
if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA)
  _cudagen_add_setting(machine nvcc "${CMAKE_CUDA_COMPILER}")
  list(APPEND runtime_options -Dcuda=enabled)
elseif(CUDAToolkit_ROOT)
  _cudagen_add_setting(machine nvcc "${CUDAToolkit_ROOT}/bin/nvcc")
endif()
# FindMPI may set this later, which must not cause a second build.
set(CUDAGEN_MPICC "${MPI_C_COMPILER}" CACHE STRING "The compiler wrapper of the MPI to build for")
if(CUDAGEN_MPICC)
  list(APPEND runtime_options "-Dmpicc=${CUDAGEN_MPICC}")
endif()

if(CMAKE_CROSSCOMPILING)
  string(APPEND machine "[properties]\nneeds_exe_wrapper = true\n[host_machine]\nsystem = 'linux'\n"
    "cpu_family = '${CMAKE_SYSTEM_PROCESSOR}'\ncpu = '${CMAKE_SYSTEM_PROCESSOR}'\nendian = 'little'\n")
  _cudagen_build(runtime --cross-file "${machine}" -Dcompiler=false ${runtime_options})
  _cudagen_build(compiler --native-file "[binaries]\nc = 'cc'\n" -Druntime=false)
  set(CUDAGEN_EXECUTABLE "${prefix}/bin/cudagen" CACHE FILEPATH "The cudagen command")
else()
  _cudagen_build(whole --native-file "${machine}" ${runtime_options})
endif()
include("${prefix}/lib/cmake/cudagen/cudagenConfig.cmake")

# A change to cudagen's sources makes CMake configure again, and so rebuilds it.
file(GLOB_RECURSE sources gen/* idl/* mpi/* packaging/* runtime/* templates/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS meson.build ${sources})
