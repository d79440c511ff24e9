{
  description = "The part of openXC7's flake that pqsample uses, and nothing else";

  inputs.nixpkgs.url = "nixpkgs/nixos-unstable";

  outputs =
    { nixpkgs, ... }:
    {
      packages = builtins.mapAttrs (
        system: _:
        let
          # Where the real package has its programs, and the data that pqsample reads.
          package = name: programs: files: derivation { inherit files name programs system; builder = "/stand-in"; };
        in
        {
          nextpnr-xilinx = package "nextpnr-xilinx" [ "nextpnr-xilinx" ] [
            "share/nextpnr/external/prjxray-db/artix7/segbits_int_l.db"
          ];
          nextpnr-xilinx-chipdb.artix7 = package "nextpnr-xilinx-chipdb" [ ] [
            "xc7a100tcsg324.bin"
            "xc7a35tcpg236.bin"
            "xc7a35tcsg324.bin"
          ];
          prjxray = package "prjxray" [ "bitread" "xc7frames2bit" ] [ ];
        }
      ) nixpkgs.legacyPackages;
    };
}
