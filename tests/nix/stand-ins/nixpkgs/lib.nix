with builtins;
rec {
  genAttrs = names: valueOf: foldl' (set: name: set // { ${name} = valueOf name; }) { } names;
  hasPrefix = start: text: substring 0 (stringLength start) text == start;
  hasSuffix = end: text: removeSuffix end text != text;
  makeBinPath = packages: concatStringsSep ":" (map (package: "${package}/bin") packages);
  optionals = wanted: list: if wanted then list else [ ];
  removePrefix = start: text: if hasPrefix start text then substring (stringLength start) (-1) text else text;
  removeSuffix =
    end: text:
    let
      kept = stringLength text - stringLength end;
    in
    if kept >= 0 && substring kept (-1) text == end then substring 0 kept text else text;
  splitString =
    separator: text:
    assert match "[a-z ]+" separator != null; # so that it is its own pattern
    filter isString (split separator text);
}
