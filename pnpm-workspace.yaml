packages:
  - packages/*

# Any script works on a fresh clone: it installs first.
verifyDepsBeforeRun: install
# The first run of a script shows its result, not the install.
loglevel: warn
# The packages name each other by version, not by `workspace:`, so that npm can install from git too.
linkWorkspacePackages: true
onlyBuiltDependencies:
  - esbuild
# It parses with TypeScript's JavaScript API, which version 7 no longer has.
packageExtensions:
  dependency-cruiser:
    dependencies:
      typescript: ^5.9.3
