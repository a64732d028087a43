- id: tfsession-fmt
  name: tfsession fmt
  description: Formats .tfsession files.
  entry: tfsession fmt
  language: rust
  files: \.tfsession$

# These take the whole folder, since a change to an import or a machine file concerns other files.
- id: tfsession-check
  name: tfsession check
  description: Compiles and validates every profile, for the machines that it names.
  entry: tfsession check .
  language: rust
  files: \.(tfsession|toml)$
  pass_filenames: false

- id: tfsession-build-check
  name: tfsession build --check
  description: Fails if a checked-in output is missing, out of date or belongs to no profile.
  entry: tfsession build . --check
  language: rust
  always_run: true
  pass_filenames: false
