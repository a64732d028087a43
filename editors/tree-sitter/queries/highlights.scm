; With Neovim's capture names; ../../helix/highlights.scm has Helix's. A later pattern wins.

["[" "]" "[[" "]]" "(" ")" "{" "}"] @punctuation.bracket
["," "."] @punctuation.delimiter
["=" "+=" "+" "-" "*" "/" "//" "%" "==" "!=" "<" "<=" ">" ">=" "~"] @operator
["and" "or" "not" "in"] @keyword.operator
(conditional ["if" "then" "else"] @keyword.conditional)
(guard "if" @keyword.directive)

(comment) @comment
(string) @string
(escape) @string.escape
(number) @number
(unit) @type.builtin
(boolean) @boolean
(unset) @constant.builtin
(enum_name) @constant

(variable ["vars" (identifier)] @variable)
(fact ["gpus" "devices" "cpu" "host" "rank" (identifier)] @variable.builtin)
(attribute) @variable.parameter
(call function: (attribute) @function.builtin)
(selector) @function.method.call

(key) @property
(profile_name) @module

; The language's own keys.
"profile" @keyword
((document (entry (path . (key) @keyword)))
  (#any-of? @keyword "tensorflow" "import" "vars" "profile"))
((header (path . (key) @keyword))
  (#eq? @keyword "vars"))
([(profile (entry (path . (key) @keyword)))
  (path (profile_name) . (key) @keyword)]
  (#any-of? @keyword
    "extends" "abstract" "run" "devices" "gpu_memory" "vars" "require" "environment" "consumer" "formats" "package" "machines" "allow" "beside"))
