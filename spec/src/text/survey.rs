//! A first look at a YAML file, before its format is known: its version, and any key left empty.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use super::Text;

/// What a node holds, as far as the first look cares.
#[derive(Default)]
pub(super) struct Survey {
    /// Its value, if it is a whole number.
    pub number: Option<u64>,
    /// Its keys, if it is a mapping, each with its value if that is a whole number.
    pub keys: Option<Vec<(Text, Spanned<Option<u64>>)>>,
    /// The first key in it that has no value. Most formats would take that for the default.
    pub empty: Option<Text>,
    is_null: bool,
}

struct Visitor;

macro_rules! scalars {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method<E: de::Error>(self, _: $ty) -> Result<Survey, E> {
            Ok(Survey::default())
        }
    )*};
}

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Survey;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Survey, E> {
        Ok(Survey { number: Some(number), ..Survey::default() })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Survey, E> {
        Ok(Survey { is_null: true, ..Survey::default() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Survey, A::Error> {
        let mut survey = Survey::default();
        while let Some(item) = items.next_element::<Survey>()? {
            survey.empty = survey.empty.or(item.empty);
        }
        Ok(survey)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Survey, A::Error> {
        let (mut keys, mut empty) = (Vec::new(), None);
        while let Some((key, Spanned { value, referenced, defined })) = entries.next_entry::<Text, Spanned<Survey>>()? {
            empty = empty.or(value.is_null.then(|| key.clone())).or(value.empty);
            keys.push((key, Spanned::new(value.number, referenced, defined)));
        }
        Ok(Survey { keys: Some(keys), empty, ..Survey::default() })
    }
}

impl<'de> Deserialize<'de> for Survey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}
