//! The shape of a rule file.

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::Basis;
use crate::text::{Entries, OneOrMany, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub checks: Vec<Check>,
    #[serde(default)]
    pub calls: Vec<Call>,
}

/// Rules that several calls share.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    pub check: Text,
    #[serde(default)]
    pub params: Entries<Text>,
    pub source: Option<String>,
    pub rules: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Call {
    pub call: Text,
    #[serde(default)]
    pub part: bool,
    #[serde(default)]
    pub params: Entries<Text>,
    #[serde(default)]
    pub branches: Vec<Text>,
    pub fails: Option<Text>,
    pub source: Option<String>,
    pub rules: Vec<Spanned<Entry>>,
}

/// A rule, or the use of a check. One struct serves both, because an untagged enum loses positions.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    #[serde(rename = "use")]
    pub uses: Option<Text>,
    pub id: Option<Text>,
    pub when: Option<Text>,
    pub then: Option<Spanned<OneOrMany>>,
    pub answer: Option<Text>,
    pub finding: Option<Text>,
    pub says: Option<Text>,
    pub basis: Option<Basis>,
    pub source: Option<String>,
}
