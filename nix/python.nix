# pqsample, and virtual environments of the packages that uv.lock names. nixpkgs has no LiteX.
{
  lib,
  pkgs,
  project,
}:
let
  inherit (pkgs.stdenv) hostPlatform;
  inherit (project.project) name version;

  python = pkgs.python313;
  builder = python.withPackages (available: [
    available.hatchling
    available.pip
    available.setuptools
  ]);
  pip = "${builder}/bin/python -m pip --isolated --no-cache-dir --disable-pip-version-check";
  makeWheel = "${pip} wheel --no-index --no-deps --no-build-isolation --wheel-dir wheels";

  lockedFiles = import ./lock.nix {
    inherit lib;
    inherit (hostPlatform) system;
    pythonVersion = python.version;
    lock = builtins.fromTOML (builtins.readFile ../uv.lock);
  };

  # pip reads a file's own name, to which the store adds a hash.
  addWheel =
    { url, hash, ... }:
    let
      file = baseNameOf url;
      fetched = pkgs.fetchurl {
        inherit url;
        sha256 = lib.removePrefix "sha256:" hash;
      };
    in
    if lib.hasSuffix ".whl" file then
      "ln -s ${fetched} wheels/${file}"
    else
      "ln -s ${fetched} ${file}\n${makeWheel} ./${file}";

  environment =
    purpose: extras:
    let
      files = lockedFiles name extras;
    in
    pkgs.stdenv.mkDerivation {
      name = "${name}-${purpose}-environment";
      dontUnpack = true;
      # Stripping breaks the libraries that NumPy and SciPy bring.
      dontStrip = true;
      nativeBuildInputs = lib.optionals hostPlatform.isLinux [ pkgs.autoPatchelfHook ];
      buildInputs = lib.optionals hostPlatform.isLinux [
        pkgs.stdenv.cc.cc.lib
        pkgs.zlib
      ];
      buildPhase = ''
        mkdir wheels
        ${builtins.concatStringsSep "\n" (map addWheel files)}
      '';
      # pip follows the dependencies too, so one that is missing fails the build.
      installPhase = ''
        ${python.interpreter} -m venv --without-pip "$out"
        ${pip} --python "$out/bin/python" install --no-index --find-links wheels --no-warn-script-location \
          ${toString (map (file: file.requirement) files)}
      '';
    };

  # Only what goes into the wheel, so that a change to the docs or tests builds no bitstream again.
  inherit (project.tool.hatch.build.targets) wheel;
  wanted =
    map dirOf wheel.packages
    ++ builtins.attrNames wheel.force-include
    ++ [
      "LICENSE"
      "pyproject.toml"
    ];
  source = builtins.path {
    name = "${name}-source";
    path = ../.;
    filter =
      path: _:
      if dirOf path == toString ../. then
        builtins.elem (baseNameOf path) wanted
      else
        baseNameOf path != "__pycache__";
  };
in
{
  runtime = environment "runtime" [ ];
  development = environment "development" (builtins.attrNames project.project.optional-dependencies);

  # A folder for PYTHONPATH, apart from the environments so that an edit does not install SciPy again.
  package = pkgs.runCommand "${name}-${version}" { } ''
    cp -R ${source} source
    chmod u+w source
    touch source/${project.project.readme}
    ${makeWheel} ./source
    ${pip} install --no-index --no-deps --find-links wheels --target "$out" ${name}
    rm -r "$out/bin"
  '';
}
