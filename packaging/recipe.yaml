# The conda package. packaging/conda puts the staged tree beside this file.

package:
  name: heddle-cl
  version: ${{ env.get("VERSION") }}

source:
  path: tree
  use_gitignore: false

build:
  # Conda rewrites the path in heddle.icd when it installs the package. No other file has one.
  script: |
    cp -R bin include lib share "$PREFIX"
    mkdir -p "$PREFIX/etc/OpenCL/vendors"
    echo "$PREFIX/lib/libheddle.so" >"$PREFIX/etc/OpenCL/vendors/heddle.icd"
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28
    - ocl-icd
    # Without it, conda's loader sees none of the machine's own drivers.
    - ocl-icd-system

about:
  summary: OpenCL runtime for CPUs and NVIDIA GPUs
  license: Apache-2.0
  license_file: share/doc/heddle/LICENSE
