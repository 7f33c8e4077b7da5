//! How each front end spells an option.

/// Who is being answered. It decides how options are spelled, and what offsets count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrontEnd {
    /// `--min-confidence 70`. Offsets count bytes, and columns count characters.
    #[default]
    CommandLine,
    /// `min_confidence=70`. Offsets and columns count code points.
    Python,
    /// `minConfidence: 70`. Offsets and columns count UTF-16 units.
    JavaScript,
}

impl FrontEnd {
    /// `text` as the user would type it: a word of the shell, or a string literal.
    pub fn quote(self, text: &str) -> String {
        let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_=./,:".contains(c));
        match self {
            Self::CommandLine if is_plain => text.to_owned(),
            Self::CommandLine => format!("'{}'", text.replace('\'', r"'\''")),
            Self::Python | Self::JavaScript => format!("{text:?}"),
        }
    }

    /// The option that `Settings` calls `name`.
    pub(crate) fn name(self, name: &str) -> String {
        match (self, name.split_once('_')) {
            (Self::CommandLine, _) => format!("--{}", name.replace('_', "-")),
            (Self::JavaScript, Some((first, rest))) => {
                let (initial, rest) = rest.split_at_checked(1).unwrap_or_default();
                [first, &initial.to_uppercase(), rest].concat()
            }
            (Self::Python | Self::JavaScript, _) => name.to_owned(),
        }
    }

    /// The option, as it stands in a sentence.
    pub(crate) fn option(self, name: &str) -> String {
        match self {
            Self::CommandLine => self.name(name),
            Self::Python => format!("{name}="),
            Self::JavaScript => format!("`{}`", self.name(name)),
        }
    }

    pub(crate) fn with_text(self, name: &str, text: &str) -> String {
        match (self, name) {
            (Self::CommandLine, "mode") => format!("--clean={text}"),
            _ => self.with_literal(name, self.quote(text)),
        }
    }

    pub(crate) fn switched_on(self, name: &str) -> String {
        match self {
            Self::CommandLine => self.name(name),
            Self::Python => self.with_literal(name, "True"),
            Self::JavaScript => self.with_literal(name, "true"),
        }
    }

    pub(crate) fn with_literal(self, name: &str, value: impl std::fmt::Display) -> String {
        let name = self.name(name);
        match self {
            Self::CommandLine => format!("{name} {value}"),
            Self::Python => format!("{name}={value}"),
            Self::JavaScript => format!("`{name}: {value}`"),
        }
    }
}
