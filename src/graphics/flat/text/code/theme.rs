use crate::math::Color;

/// The colours of a piece of [`Code`](super::Code). To make your own, change one of the two.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Theme {
    /// The panel behind the code. Make it transparent for none.
    pub background: Color,
    /// The band behind what is in focus.
    pub focus: Color,
    /// Line numbers.
    pub line_number: Color,
    /// Names, and whatever has no other colour.
    pub text: Color,
    /// Comments.
    pub comment: Color,
    /// Keywords and tags.
    pub keyword: Color,
    /// Operators, brackets and separators.
    pub punctuation: Color,
    /// Strings.
    pub string: Color,
    /// Numbers and other constants.
    pub constant: Color,
    /// Functions and macros.
    pub function: Color,
    /// Types, attributes and keys.
    pub type_name: Color,
}

impl Theme {
    /// Light on dark, which is the default.
    pub const DARK: Self = Self {
        background: Color::hex(0x1e2033),
        focus: Color::hex(0x8a93ff).with_alpha(0.2),
        line_number: Color::hex(0x6a7094),
        text: Color::hex(0xe4e6f4),
        comment: Color::hex(0x8a90b2),
        keyword: Color::hex(0xc79bff),
        punctuation: Color::hex(0xa5b0d6),
        string: Color::hex(0x8fe0a4),
        constant: Color::hex(0xffa770),
        function: Color::hex(0x7cbcff),
        type_name: Color::hex(0xffd479),
    };

    /// Dark on light.
    pub const LIGHT: Self = Self {
        background: Color::hex(0xfdfcf9),
        focus: Color::hex(0xffc145).with_alpha(0.3),
        line_number: Color::hex(0x8f93a3),
        text: Color::hex(0x24263a),
        comment: Color::hex(0x6b7085),
        keyword: Color::hex(0x8a2bd0),
        punctuation: Color::hex(0x555b75),
        string: Color::hex(0x1a7a3c),
        constant: Color::hex(0xbd4a0b),
        function: Color::hex(0x1a5fd0),
        type_name: Color::hex(0x0b7580),
    };
}

impl Default for Theme {
    fn default() -> Self {
        Self::DARK
    }
}
