# Reads a uv.lock. Given a project's name and extras, returns the file of each package that they need on
# this system and CPython, as { requirement, url, hash }.
{
  lib,
  lock,
  pythonVersion,
  system,
}:
let
  inherit (builtins)
    all
    any
    concatMap
    elemAt
    filter
    head
    match
    ;

  platform =
    {
      x86_64-linux = {
        sys_platform = "linux";
        platform_machine = "x86_64";
        wheels = "manylinux.*_x86_64";
      };
      aarch64-linux = {
        sys_platform = "linux";
        platform_machine = "aarch64";
        wheels = "manylinux.*_aarch64";
      };
      aarch64-darwin = {
        sys_platform = "darwin";
        platform_machine = "arm64";
        wheels = "macosx_.*_(arm64|universal2)";
      };
    }
    .${system};

  variables = {
    inherit (platform) platform_machine sys_platform;
    implementation_name = "cpython";
    os_name = "posix";
    platform_python_implementation = "CPython";
    python_full_version = pythonVersion;
  };

  holds =
    comparison:
    let
      unknown = throw "nix/lock.nix cannot read the marker `${comparison}` of uv.lock";
      parts = match "[(]?([a-z_]+) ([<>=!]=?) '([^']*)'[)]?" comparison;
      actual = variables.${elemAt parts 0} or unknown;
      stated = elemAt parts 2;
      order =
        if lib.hasSuffix ".*" stated && lib.hasPrefix (lib.removeSuffix "*" stated) actual then
          0
        else
          builtins.compareVersions actual stated;
      outcomes = {
        "<" = order < 0;
        "<=" = order <= 0;
        "==" = order == 0;
        "!=" = order != 0;
        ">=" = order >= 0;
        ">" = order > 0;
      };
    in
    if parts == null then unknown else outcomes.${elemAt parts 1} or unknown;

  # uv writes each marker as an `or` of `and`s.
  applies =
    edge:
    !edge ? marker
    || any (term: all holds (lib.splitString " and " term)) (lib.splitString " or " edge.marker);

  # An edge has a version only when the lock has several of that package.
  visit = edge: rec {
    extras = edge.extra or [ ];
    key = toString ([ edge.name ] ++ extras);
    package = head (
      filter (each: each.name == edge.name && each.version == edge.version or each.version) lock.package
    );
  };
  needs =
    { package, extras, ... }:
    package.dependencies or [ ] ++ concatMap (extra: package.optional-dependencies.${extra}) extras;

  minor = builtins.fromJSON (elemAt (builtins.splitVersion pythonVersion) 1);
  cpython = each: "cp3${toString each}";
  # Patterns for a wheel's interpreter and ABI tags, the best first.
  abis = [
    "${cpython minor}-${cpython minor}"
    "(${builtins.concatStringsSep "|" (builtins.genList cpython (minor + 1))})-abi3([.][^-]*)?"
    "(${cpython minor}|(py2[.])?py3)-none"
  ];
  fits = abi: wheel: match ".*-${abi}-(any|${platform.wheels})[.]whl" (baseNameOf wheel.url) != null;

  fileOf =
    package:
    let
      wheels = concatMap (abi: filter (fits abi) (package.wheels or [ ])) abis;
      # A package with wheels for other systems only would need compilers that are not on offer.
      file =
        if !package ? wheels then
          package.sdist
        else if wheels != [ ] then
          head wheels
        else
          throw "uv.lock has no wheel of ${package.name} for Python ${pythonVersion} on ${system}";
    in
    {
      inherit (file) url hash;
      requirement = "${package.name}==${package.version}";
    };
in
name: extras:
let
  reached = builtins.genericClosure {
    startSet = [
      (visit {
        inherit name;
        extra = extras;
      })
    ];
    operator = node: map visit (filter applies (needs node));
  };
  byName = builtins.listToAttrs (
    map (node: {
      inherit (node.package) name;
      value = fileOf node.package;
    }) reached
  );
in
builtins.attrValues (removeAttrs byName [ name ])
