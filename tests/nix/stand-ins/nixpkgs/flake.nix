{
  description = "The part of nixpkgs that pqsample uses, and nothing else";

  outputs = _: rec {
    lib = import ./lib.nix;
    legacyPackages = lib.genAttrs [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ] (
      import ./packages.nix
    );
  };
}
