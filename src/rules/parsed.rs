//! The built-in rules, which the build script has parsed. They pass the same checks as a user's file.

use serde::Deserialize;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::schema::RulesFile;

pub(super) const MARKERS: Parsed = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));
pub(super) const PHRASES: Parsed = include!(concat!(env!("OUT_DIR"), "/phrases.rs"));
pub(super) const WORDS: Parsed = include!(concat!(env!("OUT_DIR"), "/words.rs"));

#[derive(Clone, Copy)]
pub(super) enum Parsed {
    Text(&'static str),
    Number(i64),
    Flag(bool),
    List(&'static [Parsed]),
    Table(&'static [(&'static str, Parsed)]),
}

impl Parsed {
    pub fn rules(self) -> RulesFile {
        RulesFile::deserialize(self).expect("the built-in rules are valid")
    }
}

impl<'de> Deserializer<'de> for Parsed {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Text(text) => visitor.visit_str(text),
            Self::Number(number) => visitor.visit_i64(number),
            Self::Flag(flag) => visitor.visit_bool(flag),
            Self::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter().copied())),
            Self::Table(entries) => visitor.visit_map(MapDeserializer::new(entries.iter().copied())),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Parsed {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
