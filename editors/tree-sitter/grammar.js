// Accepts all that grammar/tfsession.pest accepts, and a little more: finding mistakes is the compiler's job.

const PRECEDENCE = { if: 0, or: 1, and: 2, not: 3, comparison: 4, sum: 5, product: 6, sign: 7, suffix: 8 };

const DIGITS = "[0-9](_?[0-9])*";
const DECIMAL = new RegExp(`${DIGITS}(\\.${DIGITS})?([eE][+-]?${DIGITS})?`);

/** @param {RuleOrLiteral} item */
const commaSeparated = (item) => optional(seq(item, repeat(seq(",", item)), optional(",")));

/**
 * Text inside quotes, where space and `#` mean nothing.
 * @param {RegExp} pattern
 */
const quoted = (pattern) => token.immediate(prec(1, pattern));

export default grammar({
  name: "tfsession",

  // A line break is space, except where src/scanner.c finds that it can end an entry or a header.
  externals: ($) => [$._line_end],
  extras: ($) => [/\s/, $.comment],
  supertypes: ($) => [$.expression],

  rules: {
    document: ($) => seq(repeat($._line), repeat(choice($.profile, $.section))),

    // Exactly `[profile.NAME]`: the section in which the language's own keys have their meaning.
    profile: ($) => seq(alias($._profile_header, $.header), $._line_end, repeat($._line)),
    _profile_header: ($) => seq("[", alias($._profile, $.path), optional($.guard), "]"),
    _profile: ($) => seq("profile", ".", alias($.key, $.profile_name)),

    section: ($) => seq(choice($.header, $.list_header), $._line_end, repeat($._line)),
    header: ($) => seq("[", choice($.path, alias($._in_profiles, $.path)), optional($.guard), "]"),
    list_header: ($) =>
      seq("[[", choice($.path, alias(choice($._profile, $._in_profiles), $.path)), optional($.guard), "]]"),
    _in_profiles: ($) => choice("profile", seq($._profile, repeat1(seq(".", $.key)))),
    guard: ($) => seq("if", $.expression),

    _line: ($) => seq($.entry, $._line_end),
    // The value is optional so that a half-typed line does not take the next key for it.
    entry: ($) => seq($.path, choice("=", "+="), optional(field("value", $.expression))),
    path: ($) => seq($.key, repeat(seq(".", $.key))),
    key: () => token(choice(/[A-Za-z0-9_-]+/, /"([^"\\\n]|\\.)*"/, /'[^'\n]*'/)),

    expression: ($) =>
      choice(
        $.string,
        $.number,
        $.quantity,
        $.boolean,
        $.unset,
        $.enum_name,
        $.variable,
        $.fact,
        alias($.identifier, $.attribute),
        $.list,
        $.table,
        $.group,
        $.call,
        $.selection,
        $.index,
        $.unary,
        $.binary,
        $.conditional,
      ),

    list: ($) => seq("[", commaSeparated($.expression), "]"),
    table: ($) => seq("{", commaSeparated($.entry), "}"),
    group: ($) => seq("(", commaSeparated($.expression), ")"),
    arguments: ($) => seq("(", commaSeparated($.expression), ")"),

    variable: ($) => prec.right(seq("vars", optional(seq(".", field("name", $.identifier))))),
    fact: ($) =>
      choice(
        "gpus",
        "devices",
        prec.right(seq(choice("cpu", "host", "rank"), optional(seq(".", field("name", $.identifier))))),
      ),
    call: ($) => prec(PRECEDENCE.suffix, seq(field("function", $.expression), $.arguments)),
    selection: ($) =>
      prec.right(
        PRECEDENCE.suffix,
        seq(field("gpus", $.expression), ".", alias($.identifier, $.selector), optional($.arguments)),
      ),
    index: ($) => prec(PRECEDENCE.suffix, seq($.expression, "[", commaSeparated($.expression), "]")),

    unary: ($) =>
      choice(
        prec(PRECEDENCE.not, seq(field("operator", "not"), $.expression)),
        prec(PRECEDENCE.sign, seq(field("operator", choice("+", "-")), $.expression)),
      ),
    binary: ($) => {
      /** @type {(precedence: number, operator: RuleOrLiteral) => Rule} */
      const level = (precedence, operator) =>
        prec.left(
          precedence,
          seq(field("left", $.expression), field("operator", operator), field("right", $.expression)),
        );
      return choice(
        level(PRECEDENCE.or, "or"),
        level(PRECEDENCE.and, "and"),
        level(PRECEDENCE.comparison, choice("==", "!=", "<", "<=", ">", ">=", "~", "in")),
        level(PRECEDENCE.sum, choice("+", "-")),
        level(PRECEDENCE.product, choice("*", "/", "//", "%")),
      );
    },
    conditional: ($) =>
      prec.right(
        PRECEDENCE.if,
        seq(
          "if",
          field("condition", $.expression),
          "then",
          field("consequence", $.expression),
          "else",
          field("alternative", $.expression),
        ),
      ),

    string: ($) =>
      choice(
        seq('"', repeat(choice(quoted(/[^"\\\n]+/), $.escape)), token.immediate('"')),
        seq('"""', repeat(choice(quoted(/[^"\\]+|""?/), $.escape)), quoted(/"{3,5}/)),
        /'[^'\n]*'/,
        /'''('{0,2}[^'])*'{3,5}/,
      ),
    escape: () => quoted(/\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|[^xuU])/),

    number: () => choice(DECIMAL, /0x[0-9A-Fa-f](_?[0-9A-Fa-f])*|0o[0-7](_?[0-7])*|0b[01](_?[01])*/, "inf", "nan"),
    quantity: ($) => seq(alias(DECIMAL, $.number), $.unit),
    unit: () => token.immediate(prec(1, /[A-Za-z]+|%/)),

    boolean: () => choice("true", "false"),
    unset: () => "unset",
    // Before `identifier`, which matches the same words.
    enum_name: () => /[A-Z][A-Z0-9_]*/,
    identifier: () => /[A-Za-z_][A-Za-z0-9_]*/,
    comment: () => /#[^\r\n]*/,
  },
});
