{
  description = "Constant-time hardware samplers for post-quantum cryptography";

  inputs = {
    openxc7.url = "github:openXC7/toolchain-nix/db39a956b6b7bfe60f7b566a2bc0802a44086010";
    nixpkgs.follows = "openxc7/nixpkgs";
  };

  outputs =
    { nixpkgs, openxc7, ... }:
    let
      inherit (nixpkgs) lib;

      # openXC7 also lists x86_64-darwin, which its nixpkgs has dropped.
      systems = [
        "x86_64-linux"
        "aarch64-linux"
        "aarch64-darwin"
      ];

      outputs = lib.genAttrs systems (
        system:
        import ./nix/outputs.nix {
          inherit lib;
          pkgs = nixpkgs.legacyPackages.${system};
          openxc7 = openxc7.packages.${system};
        }
      );
    in
    lib.genAttrs [ "apps" "checks" "devShells" "packages" ] (
      kind: builtins.mapAttrs (_: ofSystem: ofSystem.${kind}) outputs
    );
}
