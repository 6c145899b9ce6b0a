//! The grammar of one step.

use super::{Language, SUCCESS};
use crate::FindingKind;
use crate::expr::{Expr, Form, Mistake, Parser, Token};
use crate::text::{Position, suggest};

/// One line of a case's program.
#[derive(Clone, Debug)]
pub struct Step {
    /// As written. The spans of its expressions point into this.
    pub text: String,
    /// Where it is written.
    pub position: Position,
    /// What it does.
    pub action: Action,
}

/// The kinds of step.
#[derive(Clone, Debug)]
pub enum Action {
    /// `call(a, b) -> one | other`. With no arrow the one code is [`SUCCESS`].
    Call(Expr, Vec<String>),
    /// `a, b = expression`
    Let(Vec<String>, Expr),
    /// `assert expression`
    Assert(Expr),
    /// `expect_finding("race")`
    ExpectFinding(FindingKind),
}

impl Action {
    pub(super) fn parse(text: &str, language: &Language) -> Result<Self, Mistake> {
        let mut parser = Parser::new(text)?;
        let action = if parser.eat("assert") {
            Self::Assert(parser.expr()?)
        } else if parser.eat("expect_finding") {
            Self::ExpectFinding(finding(&mut parser)?)
        } else if matches!(parser.peek(1), Token::Symbol("=" | ",")) {
            Self::Let(names(&mut parser)?, parser.expr()?)
        } else {
            let call = parser.expr()?;
            if !matches!(&call.form, Form::Call(name, ..) if !super::check::is_function(name)) {
                return Err(Mistake::new(call.span.start, "this value is not used; name it, or put `assert` first"));
            }
            Self::Call(call, if parser.eat("->") { codes(&mut parser, language)? } else { vec![SUCCESS.into()] })
        };
        if parser.peek(0) == Token::Symbol("->") {
            return Err(Mistake::new(parser.offset(), "`->` follows a call that stands alone in its step"));
        }
        parser.finish()?;
        Ok(action)
    }
}

fn finding(parser: &mut Parser<'_>) -> Result<FindingKind, Mistake> {
    parser.expect("(")?;
    let Expr { form, span } = parser.expr()?;
    let Form::Str(name) = form else { return Err(Mistake::new(span.start, "expected a kind of finding in quotes")) };
    parser.expect(")")?;
    name.parse().map_err(|message: String| Mistake::new(span.start + 1, message))
}

fn names(parser: &mut Parser<'_>) -> Result<Vec<String>, Mistake> {
    let mut names = Vec::new();
    while names.is_empty() || parser.eat(",") {
        let (at, name) = (parser.offset(), parser.name()?.to_owned());
        if ["true", "false", "null"].contains(&name.as_str()) {
            return Err(Mistake::new(at, format!("`{name}` cannot be a name")));
        } else if name != "_" && names.contains(&name) {
            return Err(Mistake::new(at, format!("`{name}` is named twice")));
        }
        names.push(name);
    }
    parser.expect("=")?;
    Ok(names)
}

fn codes(parser: &mut Parser<'_>, language: &Language) -> Result<Vec<String>, Mistake> {
    let known = [(language.codes)(), vec![SUCCESS]].concat();
    let mut codes = Vec::new();
    while codes.is_empty() || parser.eat("|") {
        let (at, code) = (parser.offset(), parser.name()?);
        if !known.contains(&code) {
            return Err(Mistake::new(at, format!("unknown code `{code}`{}", suggest(code, known))));
        }
        codes.push(code.to_owned());
    }
    Ok(codes)
}
