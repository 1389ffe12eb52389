# For rattler-build, with the conda-forge channel.
package:
  name: cudagen
  version: 0.1.0

source:
  path: ../..

build:
  # The installed files name the toolkit, so it must be the one in the prefix that users get.
  script:
    - export PATH="$PREFIX/bin:$PATH"
    - >-
      meson setup conda-build --prefix="$PREFIX" -Dexamples=false -Dcuda=enabled -Dmpi=disabled
      -Dimport=disabled
    - meson install -C conda-build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - bison
    - flex
    - meson >=0.61
    - ninja
  host:
    - cuda-version ${{ cuda_version }}.*
    - cuda-cudart-dev
    - cuda-cudart-static
    - cuda-nvcc-impl
  run:
    - ${{ pin_compatible('cuda-version', lower_bound='x', upper_bound='x') }}
    - cuda-cudart-dev
    - cuda-cudart-static
  run_exports:
    - ${{ pin_subpackage('cudagen', upper_bound='x') }}

tests:
  - script:
      - cudagen --version
      - test -f "$PREFIX/lib/libcudagen.so"

about:
  summary: Deep copies of pointer-linked C and C++ data to and from CUDA devices
  license: MIT
  license_file: LICENSE
