; ../tree-sitter/queries/highlights.scm with Helix's capture names. A later pattern wins.

["[" "]" "[[" "]]" "(" ")" "{" "}"] @punctuation.bracket
["," "."] @punctuation.delimiter
["=" "+=" "+" "-" "*" "/" "//" "%" "==" "!=" "<" "<=" ">" ">=" "~"] @operator
["and" "or" "not" "in"] @keyword.operator
(conditional ["if" "then" "else"] @keyword.control.conditional)
(guard "if" @keyword.directive)

(comment) @comment
(string) @string
(escape) @constant.character.escape
(number) @constant.numeric
; The default theme paints types, constants and functions alike.
(unit) @special
(enum_name) @string.special.symbol
(boolean) @constant.builtin.boolean
(unset) @constant.builtin

(variable ["vars" (identifier)] @variable)
(fact ["gpus" "devices" "cpu" "host" "rank" (identifier)] @variable.builtin)
(attribute) @variable.parameter
(call function: (attribute) @function.builtin)
(selector) @function.method

(key) @variable.other.member
(profile_name) @namespace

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
