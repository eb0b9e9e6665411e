#!/usr/bin/env bash
# Makes a tarball and a Debian package of the prefix $1, in the folder $2.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "$0")")")
prefix=$(realpath "$1")
mkdir -p "$2"
packages=$(realpath "$2")
version=$("$prefix/bin/rukh" --version | cut -d' ' -f2)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# It lies in a folder of its own, and only `rukh` is on the PATH, so that it can stand beside a real ROCm.
mkdir -p tree/{DEBIAN,opt,usr/bin} debian
cp -a "$prefix" tree/opt/rukh
cp -r "$root"/{CHANGELOG.md,LICENSE,README.md,docs,examples} tree/opt/rukh/share/doc/rukh
ln -s ../../opt/rukh/bin/rukh tree/usr/bin/rukh
chmod -R u=rwX,go=rX tree

tar -C tree/opt --owner=0 --group=0 --sort=name -I 'xz -T0' -cf "$packages/rukh-$version-x86_64.tar.xz" rukh

touch debian/control
mapfile -d '' binaries < <(find tree/opt/rukh/{bin,lib} -maxdepth 1 -type f -print0)
# It warns of each script and each library without a version, so what it says matters only if it fails.
libraries=$(dpkg-shlibdeps -O --ignore-missing-info -ltree/opt/rukh/lib "${binaries[@]}" 2>said) || { cat said >&2 && false; }
cat >tree/DEBIAN/control <<END
Package: rukh
Version: $version
Architecture: amd64
Maintainer: The Rukh authors
Installed-Size: $(du -sk tree | cut -f1)
Depends: clang-22, lld-22, ${libraries#*=}
Suggests: libclang-rt-22-dev, libomp-22-dev
Section: devel
Priority: optional
Description: HIP, rocBLAS and rocSOLVER for x86-64 CPUs and NVIDIA GPUs
 Runs unmodified ROCm programs without an AMD GPU. Its prefix is /opt/rukh.
END
dpkg-deb --root-owner-group --build tree "$packages/rukh_${version}_amd64.deb" >/dev/null
du -h "$packages"/rukh[-_]"$version"*
