//! Colours source code, by the grammars that Sublime Text and bat use.

use std::sync::LazyLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::Theme;
use crate::error::{Error, Result};
use crate::math::{Color, IndirectSort};

// These hold nothing but what follows from the embedded bytes.
static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static SCOPES: LazyLock<Vec<(Scope, Role)>> = LazyLock::new(|| {
    let scopes = |&(names, role): &(&'static str, Role)| {
        names.split(' ').filter_map(move |name| Some((Scope::new(name).ok()?, role)))
    };
    ROLES.iter().flat_map(scopes).collect()
});

type Role = fn(&Theme) -> Color;

/// The colour of each kind of scope. The first that fits counts.
const ROLES: [(&str, Role); 8] = [
    ("comment punctuation.definition.comment", |theme| theme.comment),
    ("string punctuation.definition.string markup.inserted markup.raw", |theme| theme.string),
    ("constant support.constant markup.deleted", |theme| theme.constant),
    ("keyword.operator.word keyword.operator.logical.python", |theme| theme.keyword),
    ("keyword.operator punctuation", |theme| theme.punctuation),
    ("keyword storage variable.language entity.name.tag markup.heading", |theme| theme.keyword),
    ("entity.name.function variable.function support.function support.macro", |theme| {
        theme.function
    }),
    ("entity.name entity.other support.type support.class", |theme| theme.type_name),
];

fn grammar(language: &str) -> Result<&'static SyntaxReference> {
    let token = match language.to_lowercase().as_str() {
        "csharp" => "cs",
        "shell" => "sh",
        "golang" => "go",
        "text" | "plain" => "txt",
        _ => language,
    };
    GRAMMARS.find_syntax_by_token(token).ok_or_else(|| {
        let names = GRAMMARS.syntaxes().iter().filter(|grammar| !grammar.hidden);
        let mut names: Vec<_> = names.map(|grammar| grammar.name.to_lowercase()).collect();
        names.indirect_sort();
        Error::unknown_name("language", language, names)
    })
}

/// The bytes of `source` at which the colour changes, and the colour from each on.
pub(super) fn colors(source: &str, language: &str, theme: &Theme) -> Result<Vec<(usize, Color)>> {
    let (mut parser, mut stack) = (ParseState::new(grammar(language)?), ScopeStack::new());
    let (mut colors, mut start) = (Vec::new(), 0);
    for (index, line) in format!("{source}\n").split_inclusive('\n').enumerate() {
        let failed = |error: &dyn std::fmt::Display| {
            Error::damaged(
                format!("line {} of the code", index + 1),
                format!("cannot be highlighted: {error}"),
            )
        };
        for (at, change) in parser.parse_line(line, &GRAMMARS).map_err(|error| failed(&error))? {
            stack.apply(&change).map_err(|error| failed(&error))?;
            let role_of = |scope: &Scope| SCOPES.iter().find(|(kind, _)| kind.is_prefix_of(*scope));
            let innermost = stack.as_slice().iter().rev().find_map(role_of);
            colors.push((start + at, innermost.map_or(theme.text, |(_, role)| role(theme))));
        }
        start += line.len();
    }
    Ok(colors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_languages_have_their_keywords_strings_numbers_and_comments() {
        let theme = Theme::DARK;
        for (language, source) in [
            ("rust", "fn f() { return g(\"s\", 7); } // note"),
            ("Python", "def f(): return g('s', 7) # note"),
            ("js", "function f() { return g('s', 7) } // note"),
            ("typescript", "function f(): void { return g('s', 7) } // note"),
            ("c++", "int f() { return g(\"s\", 7); } // note"),
            ("go", "func f() { return g(\"s\", 7) } // note"),
        ] {
            let colors = colors(source, language, &theme).unwrap();
            let at = |part: &str| {
                colors.iter().rfind(|color| color.0 <= source.rfind(part).unwrap()).unwrap().1
            };
            let expected = [theme.keyword, theme.string, theme.constant, theme.comment];
            assert_eq!(["return", "s", "7", "note"].map(at), expected, "{language}");
        }
        for language in
            "c csharp java kotlin swift ruby php lua shell sql html css json yaml toml glsl text"
                .split(' ')
        {
            assert!(grammar(language).is_ok(), "{language}");
        }
    }

    #[test]
    fn an_unknown_language_lists_the_known_ones() {
        let error = grammar("rusty").unwrap_err().to_string();
        assert!(error.starts_with("there is no language \"rusty\"") && error.contains(" rust,"));
    }
}
